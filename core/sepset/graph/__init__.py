"""One graph type with edge marks, and the algorithms over it."""
