"""How PIR spells what our IR spells otherwise, for its readers and its writer alike."""

import json
from collections.abc import Collection
from typing import Any

from pten_repl.dialects.pd_op import pd_op
from pten_repl.dialects.pd_op.spec import PaddleOp
from pten_repl.ir import traits
from pten_repl.ir.attributes import OpaqueAttr
from pten_repl.ir.context import IrContext
from pten_repl.ir.definitions import OpDef
from pten_repl.ir.operation import Value
from pten_repl.ir.types import FloatType, OpaqueType, TupleType, element_type_of
from pten_repl.ir.uniqued import Type

DIALECTS = {"0": "builtin", "1": "pd_op", "2": "cf", "3": "custom_op", "4": "pd_dist"}
ELEMENTS = {
    "0.t_bool": "bool",
    "0.t_ui8": "uint8",
    "0.t_bf16": "bfloat16",
    "0.t_c64": "complex64",
    "0.t_c128": "complex128",
    "0.t_f8e4m3fn": "float8_e4m3fn",
    "0.t_f8e5m2": "float8_e5m2",
    **{f"0.t_i{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"0.t_f{bits}": f"float{bits}" for bits in (16, 32, 64)},
}
PLACES = {0: "undefined", 1: "cpu", 2: "gpu", 3: "gpu_pinned", 4: "xpu", 5: "xpu_pinned", 7: "ipu"}
NO_DTYPE = "Undefined(ALL_DTYPE)"

# In the order of a parameter's "A" and "OA" lists, each with its usual value.
PARAMETER_FLAGS = {"is_distributed": False, "is_parameter": True, "need_clip": True}
PARAMETER_RESULT_FLAGS = {"persistable": True, "stop_gradient": False, "trainable": True}

_FOREIGN = ".foreign<"


def paddle_op(definition: OpDef) -> PaddleOp | None:
    is_ours = definition.name.startswith("pd_op.") and not definition.opaque
    return pd_op.ops.get(definition.mnemonic) if is_ours else None


def foreign_attribute(context: IrContext, *content: Any) -> OpaqueAttr:
    """An attribute that we have no class for, as its kind and its data, to be written back."""
    return OpaqueAttr.get(context, "pd_op", f"{_FOREIGN}{json.dumps(content)[1:-1]}>")


def foreign_type(context: IrContext, *content: Any) -> OpaqueType:
    return OpaqueType.get(context, "pd_op", f"{_FOREIGN}{json.dumps(content)[1:-1]}>")


def foreign_json(thing: object) -> dict[str, Any] | None:
    if isinstance(thing, OpaqueAttr | OpaqueType) and thing.body.startswith(_FOREIGN):
        content = json.loads(f"[{thing.body[len(_FOREIGN) : -1]}]")
        return dict(zip(("#", "D"), content, strict=False))
    return None


def usual_stop_gradient(
    definition: OpDef,
    operands: Collection[Value | None],
    result_types: Collection[Type],
    learning: set[Value],
) -> tuple[bool, ...]:
    """Gradients flow to floats from inputs and weights. `learning` is what they have reached.

    Paddle marks every result; a program of ours holds the mark only where it is not this.
    """
    is_source = definition.has_trait(traits.Weight) or definition.has_trait(traits.ProgramInput)
    flows = is_source or bool(definition.regions) or not learning.isdisjoint(operands)
    return tuple([not (flows and _holds_floats(type_)) for type_ in result_types])


def _holds_floats(type_: Type) -> bool:
    if isinstance(type_, TupleType):
        return any(map(_holds_floats, type_.types))
    return isinstance(element_type_of(type_), FloatType)
