"""Bayesian networks by a score: the local scores, K2 and the sparse candidate search."""
