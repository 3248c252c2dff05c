"""Ancestral graphs, which allow for hidden common causes."""
