"""A laboratory for small neural networks and the Khepera robots they drive.

The public names are listed in `__init__.pyi`. Each loads on first use, so importing is instant.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
