"""The pieces of the Results, Ranking and Judgments pages."""
