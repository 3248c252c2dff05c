"""Grammars on pyparsing. A format imports its own only to read, since that import is slow."""
