"""How sure is each edge? Learn again from resampled rows, and count."""
