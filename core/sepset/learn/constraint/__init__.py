"""Learning a graph from answers to independence questions."""
