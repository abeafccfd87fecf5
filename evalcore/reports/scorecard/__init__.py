"""The scorecard of a localisation review: errors, penalty points and score, and whether that passes."""
