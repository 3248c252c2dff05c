"""The public functions: read the input, call a learner, return. There is no modelling here."""
