"""The parts of the pages on which a manager watches and reviews a campaign."""
