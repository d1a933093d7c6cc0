"""NumPy's indexing on either backend, and what it does to a LoD."""

import contextlib
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

from pten_repl.ir.diagnostics import PtenError
from pten_repl.tensors.backends import NUMPY, Backend, backend_of
from pten_repl.tensors.errors import BadIndexError
from pten_repl.tensors.lod import LoD, slice_rows
from pten_repl.tensors.meta import Dims

Index: TypeAlias = tuple[Any, ...]


def as_index(index: Any, dims: Dims, backend: Backend) -> Index:
    """`index` as a tuple that always selects an array: a view, where NumPy would give a scalar."""
    parts = tuple(map(_on_host, index if isinstance(index, tuple) else (index,)))
    if not any(part is Ellipsis for part in parts):
        parts += (Ellipsis,)
    if backend is not NUMPY:
        # CuPy wraps round where NumPy raises, so try it on elements that take no memory.
        with index_errors(dims):
            np.empty(dims, np.dtype([]))[parts]
    return parts


def _on_host(part: Any) -> Any:
    if isinstance(part, np.integer):
        return int(part)
    return backend_of(part).to_numpy(part) if hasattr(part, "__array__") else part


@contextlib.contextmanager
def index_errors(dims: Dims) -> Iterator[None]:
    try:
        yield
    except (IndexError, TypeError, ValueError, OverflowError) as error:
        if isinstance(error, PtenError):
            raise
        raise BadIndexError(f"{str(error).strip()}, in a tensor of shape {list(dims)}") from None


def indexed_lod(lod: LoD, dims: Dims, index: Index) -> LoD:
    """The LoD of `tensor[index]`: none, unless its rows are a slice of the tensor's rows."""
    if not lod:
        return ()
    picks = [at for at, part in enumerate(index) if _axes_picked(part) is not None]
    apart = picks and picks[-1] - picks[0] >= len(picks)
    if apart and any(type(index[at]) is not int for at in picks):
        return ()  # NumPy moves the axes of separated array indices to the front.
    first = index[0]
    if first is Ellipsis:
        used = sum(isinstance(part, slice) or _axes_picked(part) or 0 for part in index)
        first = slice(None) if used < len(dims) else index[1]
    return slice_rows(lod, range(dims[0])[first]) if isinstance(first, slice) else ()


def _axes_picked(part: Any) -> int | None:
    """How many axes an integer, a list or a mask uses up; None for any other index."""
    if part is None or part is Ellipsis or isinstance(part, slice):
        return None
    picked = np.asarray(part)
    return picked.ndim if picked.dtype == bool else 1
