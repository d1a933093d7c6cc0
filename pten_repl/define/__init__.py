"""Dialects declared in Python."""
