"""People across campaigns: the changes to a person that move work, their history, and crowd work."""
