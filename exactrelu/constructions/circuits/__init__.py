"""Circuits of gadgets whose error is certified from their weights."""

from ._certified import Certified

__all__ = ["Certified"]
