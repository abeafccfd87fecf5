"""Quality, disagreements and exclusions."""
