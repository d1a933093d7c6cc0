"""Declarative assembly formats, for ops, types and attributes."""
