"""The effects in a table: their shape, the strength of each edge, and the size of a total one."""
