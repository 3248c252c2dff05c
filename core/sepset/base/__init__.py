"""What every layer needs: errors, the clock, memory, bit sets and files."""
