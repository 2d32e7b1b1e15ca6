"""The practice API: the Messages API's rules, simulated under the real `anthropic` SDK.

Names load on first use, because importing the SDK takes more than a second.
"""

import lazy_loader

# The names are in `__init__.pyi`.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
