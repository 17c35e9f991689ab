"""Certificates for region counts, which the standalone ``verifier.py`` checks."""

from ._certify import Certified, verify_certificate, write_certificate
from .verifier import InvalidCertificateError

__all__ = ["Certified", "InvalidCertificateError", "verify_certificate", "write_certificate"]
