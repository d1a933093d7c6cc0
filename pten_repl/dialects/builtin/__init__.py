"""The `builtin` dialect."""

from pten_repl.dialects.builtin import pir  # noqa: F401
from pten_repl.dialects.builtin.core import builtin

__all__ = ["builtin"]
