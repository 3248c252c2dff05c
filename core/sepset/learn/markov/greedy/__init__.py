"""Structure from a local search on a score."""
