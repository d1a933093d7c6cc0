"""The elements of constants, as text."""

import math

from pten_repl.ir.elements import DenseElementsAttr, DenseStringElementsAttr, item_size, unpack
from pten_repl.ir.types import ComplexType, FloatType, IntegerType
from pten_repl.ir.uniqued import Type
from pten_repl.text.literals import float_text, integer_text, quoted

_MAX_DECIMAL_ELEMENTS = 100


def element_texts(data: bytes, element: Type) -> list[str]:
    match element:
        case FloatType():
            size = item_size(element)
            items = (data[start : start + size] for start in range(0, len(data), size))
            return [float_text(element.name, bits) for bits in items]
        case ComplexType():
            parts = element_texts(data, element.element_type)
            return [f"({real},{imag})" for real, imag in zip(parts[::2], parts[1::2], strict=True)]
        case IntegerType(width=1):
            return ["true" if byte else "false" for byte in data]
    return list(map(integer_text, unpack(data, element).tolist()))


def dense_text(dense: DenseElementsAttr | DenseStringElementsAttr, *, may_hex: bool = True) -> str:
    """What stands between the angle brackets of `dense<...>`."""
    shape, element = dense.type.shape or (), dense.type.element_type
    if isinstance(dense, DenseStringElementsAttr):
        texts = list(map(quoted, dense.values))
    else:
        is_large = not dense.is_splat and math.prod(shape) > _MAX_DECIMAL_ELEMENTS
        if may_hex and is_large and _has_portable_hex(element):
            return f'"0x{dense.data.hex().upper()}"'
        texts = element_texts(dense.data, element)
    if len(texts) > 1:
        for size in reversed(shape):
            rows = (texts[start : start + size] for start in range(0, len(texts), size))
            texts = [f"[{', '.join(row)}]" for row in rows]
    return texts[0] if texts else ""


def _has_portable_hex(element: Type) -> bool:
    """Versions of MLIR disagree on the bytes of i1 and tf32."""
    part = element.element_type if isinstance(element, ComplexType) else element
    return part.params[:1] not in ((1,), ("tf32",))
