"""Whether a model judge can be trusted on a campaign, going by the outputs that people judged too."""
