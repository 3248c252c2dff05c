"""Markov networks as log-linear models: P(x) = exp(Σ θ_k f_k(x)) / Z(θ).

The f_k are the features, the θ_k their weights, and Z is the partition function. Two variables
have an edge if a feature over both has a weight other than zero.
"""
