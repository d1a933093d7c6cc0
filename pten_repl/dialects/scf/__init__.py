"""The `scf` dialect."""

from pten_repl.dialects.scf import branches, loops, parallel
from pten_repl.dialects.scf.core import scf

__all__ = ["branches", "loops", "parallel", "scf"]
