"""Networks and domains in files: one reader or writer for each format."""

from ._dispatch import load, load_domain, save
from ._domain_json import domain_document
from ._files import atomic_write, located
from ._fingerprint import fingerprint

__all__ = [
    "atomic_write",
    "domain_document",
    "fingerprint",
    "load",
    "load_domain",
    "located",
    "save",
]
