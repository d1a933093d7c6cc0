"""Seeing which types and attributes are shared, and by whom."""
