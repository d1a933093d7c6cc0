"""`infrt`: the types and the return op of Paddle's 2022 inference runtime."""

from typing import Any, ClassVar

from pten_repl.define.spec import DialectSpec
from pten_repl.ir import traits
from pten_repl.ir.definitions import Arity, OpDef, ValueDef
from pten_repl.ir.diagnostics import PtenError, did_you_mean
from pten_repl.ir.parameters import Keyword
from pten_repl.ir.uniqued import Type
from pten_repl.tensors.dtypes import as_dtype
from pten_repl.tensors.ir_types import TensorSpec, spec_of

TARGETS = {"X86": "numpy", "CUDA": "cupy"}
LAYOUTS = ("NCHW", "NHWC")
PRECISIONS = {
    "UI8": "uint8",
    "UI16": "uint16",
    "UI32": "uint32",
    "UI64": "uint64",
    "I32": "int32",
    "I64": "int64",
    "F32": "float32",
    "F64": "float64",
}

infrt = DialectSpec("infrt", "The types of Paddle's 2022 inference runtime.", is_open=True)


@infrt.type(name="tensor", format="`<` $target `,` $layout `,` $precision `>`")
class RuntimeTensorType(Type):
    """A buffer with a target, a layout and a precision. Its shape is known only as it runs.

    The target `X86` means NumPy and `CUDA` means CuPy, whatever backend the run was given.
    """

    cpp_name: ClassVar[str] = "infrt::dt::TensorType"

    target: Keyword
    layout: Keyword
    precision: Keyword

    @classmethod
    def canonical(cls, *params: Any) -> tuple[Any, ...]:
        return tuple(param.upper() if isinstance(param, str) else param for param in params)

    def verify(self) -> None:
        for parameter, known in zip(self.parameters, (TARGETS, LAYOUTS, PRECISIONS), strict=True):
            if (word := getattr(self, parameter.name)) not in known:
                hint = did_you_mean(word, known, f"it is one of {', '.join(known)}")
                raise PtenError(f"{word!r} is not a {parameter.name} of !infrt.tensor", hint=hint)


@spec_of.register
def _(type_: RuntimeTensorType) -> TensorSpec:
    dtype = as_dtype(PRECISIONS[type_.precision])
    return TensorSpec(dtype, None, type_.layout, TARGETS[type_.target])


@infrt.type
class StringType(Type):
    """A string."""

    cpp_name: ClassVar[str] = "infrt::dt::StringType"


@infrt.type
class TensorMapType(Type):
    """Tensors by name."""

    cpp_name: ClassVar[str] = "infrt::dt::TensorMapType"


infrt.add_op(
    OpDef(
        "infrt.return",
        operands=(ValueDef("operands", arity=Arity.VARIADIC),),
        traits=(traits.Terminator, traits.ReturnLike, traits.Pure),
        assembly_format="attr-dict ($operands^ `:` type($operands))?",
        summary="End a function, as `func.return` does.",
    )
)
