"""A static site that walks through the paper, or applies it to a network of your own."""

from ._site import write_report
from ._subject import Subject

__all__ = ["Subject", "write_report"]
