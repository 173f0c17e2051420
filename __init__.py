"""Proof checks, condition tables and proven reference values for shrinkage priors.

The names in `__init__.pyi` load on first use, so importing the package is instant.
"""

import lazy_loader

__version__ = "0.1.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
