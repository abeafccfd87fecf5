"""A campaign's results as one HTML file that needs nothing else."""
