"""Data-to-text generation from noisy pairs."""

__version__ = "0.1.0"
