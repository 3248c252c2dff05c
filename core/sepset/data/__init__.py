"""A table of typed columns: how it is read, and how it is prepared for the learners."""
