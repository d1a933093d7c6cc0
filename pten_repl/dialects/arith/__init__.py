"""The `arith` dialect."""

from pten_repl.dialects.arith import casts, floats, integers, others
from pten_repl.dialects.arith.core import arith

__all__ = ["arith", "casts", "floats", "integers", "others"]
