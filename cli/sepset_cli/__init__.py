"""The `sepset` command: options in, one library call, text out."""
