"""Markov networks as log-linear models: features, objectives, penalties and their solver."""
