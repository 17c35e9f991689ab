"""Questions about the function that a network computes, answered exactly from its regions."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
