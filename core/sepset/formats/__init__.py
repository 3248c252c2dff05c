"""One module a file format, each listed in `registry`."""
