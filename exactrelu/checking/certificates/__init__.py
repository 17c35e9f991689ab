"""Certificates for region counts, which the standalone ``verifier.py`` checks."""

from ._certify import ProvedCount, verify_certificate, write_certificate
from .verifier import InvalidCertificateError

__all__ = ["InvalidCertificateError", "ProvedCount", "verify_certificate", "write_certificate"]
