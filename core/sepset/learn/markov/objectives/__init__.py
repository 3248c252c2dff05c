"""Likelihoods, penalties, and the descent that minimises their sum."""
