"""Each command as a function: read the input, run the algorithm, write the report."""
