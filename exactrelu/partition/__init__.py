"""The affine pieces of a network: counted, listed and questioned, all exactly."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
