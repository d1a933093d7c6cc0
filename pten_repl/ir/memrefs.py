"""References to memory, and their layouts."""

from typing import Any

from pten_repl.ir.affine import AffineMapAttr
from pten_repl.ir.attributes import IntegerAttr
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.types import ShapedType
from pten_repl.ir.uniqued import Attribute


class StridedLayoutAttr(Attribute):
    """`strided<[4, 1], offset: ?>`. None stands for `?`, since a stride may be negative."""

    strides: tuple[int | None, ...]
    offset: int | None = 0


class MemRefType(ShapedType):
    """A buffer: `memref<2x?xf32, strided<[?, 1]>, 1>`. Without a layout it is row-major."""

    layout: Attribute | None = None
    memory_space: Attribute | None = None

    @classmethod
    def canonical(cls, *params: Any) -> tuple[Any, ...]:
        shape, element, layout, space = params
        is_identity = isinstance(layout, AffineMapAttr) and layout.is_identity
        if is_identity and shape is not None and layout.dim_count == len(shape):
            layout = None
        if isinstance(space, IntegerAttr) and space.value == 0:
            space = None
        return shape, element, layout, space

    def verify(self) -> None:
        super().verify()
        match self.layout:
            case AffineMapAttr():
                rank = self.layout.dim_count
            case StridedLayoutAttr():
                rank = len(self.layout.strides)
            case _:
                return
        if self.shape is None or rank != len(self.shape):
            actual = "unknown" if self.shape is None else len(self.shape)
            raise PtenError(f"the layout is for rank {rank}, but the memref's rank is {actual}")
