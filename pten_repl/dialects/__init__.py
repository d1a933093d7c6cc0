"""The built-in dialects."""
