"""Variable screening, PCA and factor analysis in Python, proved equal to R."""

import lazy_loader

# The public names are listed in __init__.pyi and load on first use, so `parity --help` is quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
