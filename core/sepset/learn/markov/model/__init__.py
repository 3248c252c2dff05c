"""A table coded for a log-linear model, and the features over it."""
