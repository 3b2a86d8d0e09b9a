"""Encoders, decoders and their losses, in plain PyTorch."""
