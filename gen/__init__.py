"""Falconet generates Falcon and FN-DSA signature libraries tuned for one device."""

__version__ = "0.2.0"
