"""What learners return, as plain data."""
