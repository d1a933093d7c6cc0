"""Errors of ours that Python's and NumPy's protocols must also know as their own."""

from pten_repl.ir.diagnostics import PtenError


class BadIndexError(PtenError, IndexError):
    """An index that does not fit a tensor."""


class FixedFieldError(PtenError, AttributeError):
    """An assignment to immutable metadata."""


class CannotShareError(PtenError, BufferError, ValueError):
    """Memory was asked for without a copy, and only a copy would do."""


class NotAnIndexError(PtenError, TypeError):
    """A tensor where Python wants an integer."""


class NoLengthError(PtenError, TypeError):
    """`len` of a tensor with no first axis, or an unknown one."""
