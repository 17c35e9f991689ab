"""Networks and domains in files: one reader or writer for each format."""

from ._dispatch import load, load_domain, save
from ._domain_json import domain_document, read_domain
from ._files import atomic_write, located
from ._fingerprint import fingerprint
from ._native import write_native

__all__ = [
    "atomic_write",
    "domain_document",
    "fingerprint",
    "load",
    "load_domain",
    "located",
    "read_domain",
    "save",
    "write_native",
]
