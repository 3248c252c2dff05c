"""The options of the public functions: how one is declared, and those that functions share."""
