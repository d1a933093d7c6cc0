"""How a `meta` report, a bare `DenseTensorMeta` and storage properties look."""

import math
from collections.abc import Iterator
from enum import IntEnum
from typing import Any

from rich.console import RenderableType
from rich.text import Text

from pten_repl.ir.diagnostics import counted, shortened
from pten_repl.tensors.addressing import Address, Addressing, StoredAxis
from pten_repl.tensors.allocation import byte_span
from pten_repl.tensors.backends import Place, format_bytes
from pten_repl.tensors.dense_tensor import DenseTensor
from pten_repl.tensors.meta import DataLayout, DenseTensorMeta
from pten_repl.tensors.storage_properties import MemoryDesc, StorageProperties
from pten_repl.views import theme
from pten_repl.views.parts import (
    Beside,
    faint,
    fields,
    first_of,
    heading,
    section,
    stack,
    table,
    text,
)
from pten_repl.views.tensors.contents import svg_picture
from pten_repl.views.tensors.lod_tree import lod_tree
from pten_repl.views.tensors.memory_map import MemoryMap
from pten_repl.views.tensors.metadata import MetaReport, Sharer
from pten_repl.views.tensors.numbers import bracketed, spelt
from pten_repl.views.tensors.summary import type_text

_BAR_WIDTH = 24
_SHARERS = 12


def describe_report(report: MetaReport) -> RenderableType:
    meta, tensor = report.meta, report.tensor
    name = text(f"{shortened(report.name, 60)}  " if report.name else "", f"bold {theme.VALUE}")
    state = "no data" if tensor is None else "" if report.initialized else "uninitialised"
    notes = [
        report.kind,
        state,
        report.place.upper() if report.place is not Place.UNDEFINED else "",
    ]
    title = Text.assemble(name, type_text(meta), faint("  " + " · ".join(filter(None, notes))))
    columns = [fields([*_meta_fields(meta), *report.declared.items()])]
    columns += [] if tensor is None else [fields(_storage_fields(tensor))]
    return stack(
        title,
        Beside(columns),
        _sharing(report, tensor) if tensor is not None and report.shared_with else None,
        section("LoD", lod_tree(meta.lod, tensor)) if meta.lod and report.valid else None,
        _memory(report, tensor) if tensor is not None and tensor.numel else None,
        _arithmetic(report, report.address) if report.address else None,
    )


def _noted(value: object, note: str = "") -> Text:
    return text(shortened(str(value), 80)) + faint(f" {note}" if note else "")


def _meta_fields(meta: DenseTensorMeta) -> Iterator[tuple[str, Text]]:
    if meta.dtype is None:
        yield "dtype", text("undefined")
    else:
        yield "dtype", _noted(meta.dtype, f"{meta.dtype.itemsize} B each")
    count = counted(meta.numel, "element") if meta.numel >= 0 else "-1 is unknown"
    yield "dims", _noted(bracketed(meta.dims), count)
    yield (
        "strides",
        _noted(bracketed(meta.strides), "contiguous" if meta.is_contiguous else "elements"),
    )
    yield "offset", _noted(meta.offset, "bytes")
    yield "layout", text(meta.layout)
    yield "lod", _noted(bracketed(bracketed(level[:40]) for level in meta.lod))
    yield "is_scalar", text(meta.is_scalar)
    reason = meta.why_invalid()
    yield "valid", text(f"False: {reason}", theme.ALARM) if reason else text(True)


def _storage_fields(tensor: DenseTensor) -> Iterator[tuple[str, Text]]:
    stored = tensor.physical()
    yield "format", _noted(tensor.format, "plain" if tensor.is_plain else "reordered")
    padding = stored.size - tensor.numel
    note = f"{padding:,} of padding, {padding / stored.size:.0%}" if padding else ""
    yield "physical", _noted(bracketed(stored.shape), note)
    allocation = tensor.allocation
    yield "allocation", _noted(format_bytes(allocation.nbytes), f"at {allocation.address:#x}")
    if (properties := tensor.storage_properties) is None:
        yield "properties", faint("none")
    else:
        yield "properties", text(type(properties).__name__, theme.TYPE)
        yield from ((f"  {name}", value) for name, value in _property_fields(properties))


def _property_fields(properties: object) -> Iterator[tuple[str, Text]]:
    for name, value in getattr(properties, "__dict__", {}).items():
        if isinstance(value, MemoryDesc):
            # Its dims, dtype and strides are the tensor's own.
            for part in ("padded_dims", "inner_blks", "inner_idxs"):
                yield part, _noted(bracketed(getattr(value, part)))
        elif isinstance(value, IntEnum):
            yield name, _noted(value.value, value.name)
        else:
            yield name, _noted(bracketed(value) if isinstance(value, tuple) else value)


def describe_properties(properties: StorageProperties) -> RenderableType:
    rows: list[tuple[str, Any]] = list(_property_fields(properties))
    if description := getattr(properties, "mem_desc", None):
        rows += [
            ("strides", bracketed(description.strides)),
            ("size", format_bytes(description.size)),
        ]
    kind = properties.type_info()
    return stack(heading(kind.name, f"kind {kind.id}"), fields(rows) if rows else None)


def _sharing(report: MetaReport, tensor: DenseTensor) -> RenderableType:
    nbytes = tensor.allocation.nbytes
    others, more = first_of(report.shared_with, _SHARERS)
    itself = Sharer(report.name or "this", report.meta, tensor.storage_format)
    rows = (
        (
            text(shortened(sharer.name, 24), theme.VALUE) if sharer.name else faint("unnamed"),
            text(type_text(sharer.meta).plain),
            sharer.meta.offset,
            bracketed(sharer.meta.strides),
            _coverage(sharer, nbytes, theme.ORANGE if sharer is itself else theme.BLUE),
        )
        for sharer in (itself, *others)
    )
    headers = "name", "type", "offset", "strides", f"bytes 0 to {nbytes:,}"
    return section("Views of this allocation", table(headers, rows, right=["offset"]), more)


def _coverage(sharer: Sharer, nbytes: int, colour: str) -> Text:
    """The allocation as a bar: solid where the view is dense, and shaded where it has gaps."""
    meta = sharer.meta
    start, end = (0, nbytes) if sharer.format else byte_span(meta)
    size = meta.numel * (meta.dtype.itemsize if meta.dtype is not None else 0)
    first, last = (_BAR_WIDTH * byte / max(nbytes, 1) for byte in (start, end))
    width = math.ceil(last) - math.floor(first) if size else 0
    before = math.floor(first)
    bar = ("█" if size >= end - start else "▒") * width
    rest = "·" * (_BAR_WIDTH - before - width)
    return Text.assemble(faint("·" * before), (bar, colour), faint(rest), no_wrap=True)


def _axis_names(meta: DenseTensorMeta) -> list[str]:
    is_named = len(meta.layout) == meta.ndim > 3 and meta.layout is not DataLayout.UNDEFINED
    return list(meta.layout.lower()) if is_named else _index_letters(meta.ndim)


def _index_letters(count: int) -> list[str]:
    return list("ijklmn"[:count]) if count <= 6 else [f"i{axis}" for axis in range(count)]


def _memory(report: MetaReport, tensor: DenseTensor) -> RenderableType:
    names = _axis_names(report.meta)
    addressing = Addressing(report.meta, tensor.storage_format)
    long_axes = [axis for axis, dim in enumerate(tensor.shape) if dim > 1]
    colour_axis = names.index("c") if "c" in names else min(long_axes, default=0)
    drawn = MemoryMap(addressing, tensor.allocation.nbytes, colour_axis, report.address)
    notes = ["each row starts at the byte on its left"]
    notes += [f"cells hold {','.join(names)}, coloured by {names[colour_axis]}"] if names else []
    start, end = byte_span(report.meta)
    if tensor.is_plain and tensor.nbytes > end - start:
        notes.append("indices overlap, and one is shown")
    picture = svg_picture(drawn.svg, "the index that each byte of memory holds", drawn)
    return section("Memory", picture, faint("; ".join(notes)))


def _arithmetic(report: MetaReport, address: Address) -> RenderableType:
    tensor, index = report.tensor, address.index
    addressing = Addressing(report.meta, None if tensor is None else tensor.storage_format)
    names = _axis_names(report.meta)
    rows = [
        (
            _formula(axis, names[axis.axis], addressing),
            axis.coordinate(index),
            axis.stride,
            axis.coordinate(index) * axis.stride,
        )
        for axis in addressing.axes
    ]
    headers = "stored axis", "position", "× stride", "= elements"
    total = Text.assemble(
        faint("byte = offset + elements × itemsize = "),
        f"{report.offset:,} + {address.element:,} × {addressing.itemsize} = ",
        (f"{address.byte:,}", f"bold {theme.BLUE}"),
    )
    if tensor is not None and tensor.initialized:
        element = tensor.allocation.view(DenseTensorMeta(tensor.dtype, offset=address.byte))
        total += faint(", which holds ") + text(spelt(tensor.backend.to_numpy(element))[0])
    steps = table(headers, rows, right=headers[1:]) if rows else None
    return section(f"Address of {bracketed(index)}", steps, total)


def _formula(axis: StoredAxis, name: str, addressing: Addressing) -> str:
    is_outermost = axis is next(each for each in addressing.axes if each.axis == axis.axis)
    quotient = name if axis.unit == 1 else f"{name} // {axis.unit}"
    return quotient if is_outermost else f"{quotient} % {axis.size}"
