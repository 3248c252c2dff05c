"""Exact inference and sampling in a categorical Markov network."""
