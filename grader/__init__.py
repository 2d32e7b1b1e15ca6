"""What a lesson imports. Names load on first use, so that the command line starts at once."""

import lazy_loader

# The names are in `__init__.pyi`.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
