"""The parts of the pages on which a manager sets up and changes a campaign."""
