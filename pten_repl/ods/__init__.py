"""Dialects declared in TableGen."""
