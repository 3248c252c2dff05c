"""Effects that bend: the splines that follow them, and the look that tells whether any do."""
