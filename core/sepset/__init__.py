"""Learn the structure of Bayesian and Markov networks from tables.

Each command is a function with the same option names. Only the names in `__all__` are public.
"""

import lazy_loader

# Imports are most of a small run, so each name of `__init__.pyi` is imported when first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
