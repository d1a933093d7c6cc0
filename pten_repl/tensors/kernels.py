"""The kernel registry: functions that compute an op, keyed by backend, layout and dtype."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

from pten_repl.ir.callers import is_users
from pten_repl.ir.definitions import OpDef, Trait
from pten_repl.ir.diagnostics import PtenError, did_you_mean
from pten_repl.ir.operation import Operation, Region
from pten_repl.ir.rules import Rule
from pten_repl.tensors.backends import BACKEND_NAMES, Backend
from pten_repl.tensors.dtypes import DType, as_dtype
from pten_repl.tensors.operands import call_misfit

SharesLoD = Trait("SharesLoD", summary="its first result keeps the LoD of its operands' rows")


class Frame(Protocol):
    """The running program, which a kernel gets by having a keyword parameter `frame`.

    Values cross it as the interpreter holds them: a `DenseTensor` for each tensor or scalar, and
    a list for a tuple. Arrays may be passed in their place.
    """

    op: Operation
    backend: Backend

    def run_region(self, region: Region, arguments: Sequence[Any] = ()) -> list[Any]:
        """Run a region of the op, and return the operands of its terminator."""

    def call(self, symbol: str, arguments: Sequence[Any]) -> list[Any]: ...

    def input(self, name: str) -> Any: ...

    def weight(self, name: str) -> Any: ...

    def print(self, line: str) -> None: ...


class KernelKey(NamedTuple):
    """None matches anything."""

    backend: str | None = None
    layout: str | None = None
    dtype: DType | None = None

    def __str__(self) -> str:
        return f"({', '.join('any' if part is None else str(part) for part in self)})"


class Kernel(Rule):
    """`function(xp, *operands, **attributes)` returns an array for each result.

    Operands arrive as arrays of `xp`, unless their parameter is annotated with `DenseTensor`.
    `writes` names the operands that it changes in place; it must leave the others alone.
    A user's kernel is held to that, as it gets the others read-only.
    """

    noun = "kernel"

    def __init__(
        self,
        name: str,
        function: Callable[..., Any],
        *,
        backend: str | None = None,
        layout: str | None = None,
        dtype: Any = None,
        writes: str | Sequence[str] = (),
    ) -> None:
        if backend not in (None, *BACKEND_NAMES):
            hint = did_you_mean(str(backend), BACKEND_NAMES, "leave it out to serve both backends")
            raise PtenError(f"there is no backend {backend!r}", hint=hint)
        super().__init__(name, function)
        self.selector = KernelKey(backend, layout, None if dtype is None else as_dtype(dtype))
        self.is_guarded = is_users(function)
        self.writes = frozenset([writes] if isinstance(writes, str) else writes)
        self.signature = inspect.signature(function)
        parameters = self.signature.parameters
        self.takes_frame = "frame" in parameters
        self.takes_tensor = [
            "DenseTensor" in str(parameter.annotation) for parameter in parameters.values()
        ][1:]
        self.key = (str(self.selector), *parameters)

    def misfit(self, definition: OpDef) -> str | None:
        if stray := self.writes - {operand.name for operand in definition.operands}:
            return f"it writes {min(stray)!r}, which is not an operand"
        frame = {"frame": None} if self.takes_frame else {}
        return call_misfit(self.signature, definition, ["xp"], **frame)


def select_kernel(definition: OpDef, wanted: KernelKey) -> Kernel:
    """The narrowest kernel that serves `wanted`. One for another layout is the last resort."""
    kernels = definition.rules(Kernel)
    best, best_rank = None, (False, -1)
    for kernel in kernels:
        backend, layout, dtype = kernel.selector
        if backend in (None, wanted.backend) and (dtype is None or _same(dtype, wanted.dtype)):
            narrowness = sum(part is not None for part in kernel.selector)
            if (rank := (layout in (None, wanted.layout), narrowness)) > best_rank:
                best, best_rank = kernel, rank
    if best is None:
        keys = ", ".join(str(kernel.selector) for kernel in kernels)
        raise PtenError(
            f"'{definition.name}' has no kernel for {wanted}",
            notes=[f"it has kernels for {keys}"] if kernels else unfit_kernels(definition),
            hint=kernel_hint(definition),
        )
    return best


def unfit_kernels(definition: OpDef) -> list[str]:
    attached = [] if definition.opaque else definition.context.rules.named(definition.name, Kernel)
    return [
        f"the kernel of '{definition.name}' no longer fits it: {kernel.misfit(definition)}"
        for kernel in attached[:1]
    ]


def kernel_hint(definition: OpDef) -> str:
    if definition.opaque:
        dialect = definition.context.find_dialect(definition.dialect.name)
        if dialect and definition.mnemonic in dialect.ops:
            return f"'{definition.name}' was declared after this was read: read the program again"
        advice = f"declare '{definition.name}' first, then attach a kernel with @pten.kernel"
        near = dialect and did_you_mean(definition.mnemonic, dialect.ops)
        return f"{near} If not, {advice}" if near else advice
    keywords = ["*", *definition.attribute_defs] if definition.attributes else []
    parameters = ", ".join(["xp", *(operand.name for operand in definition.operands), *keywords])
    return f'attach one: @pten.kernel("{definition.name}") above def kernel({parameters}): ...'


def _same(dtype: DType, other: DType | None) -> bool:
    return other is not None and dtype == other  # To NumPy, None equals float64.
