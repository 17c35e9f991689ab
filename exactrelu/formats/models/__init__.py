"""Trained models as their frameworks store them. Each reader imports only its own library."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
