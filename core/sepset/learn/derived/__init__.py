"""Copies and derived columns: set aside while a learner runs, and joined to its graph afterwards.

A variable that its conditions determine is independent of all else given them, which says nothing
about who causes what. So no learner is shown a column together with all that it follows from.
"""
