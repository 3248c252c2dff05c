"""The learners. Each takes a table or a source, and returns a result."""
