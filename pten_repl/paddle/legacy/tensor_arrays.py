"""Legacy ops on tensor arrays. An array is a handle, so a write to it defines no new value."""

from pten_repl.dialects.pd_op.tensor_arrays import TensorArrayType
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.operation import Value
from pten_repl.ir.types import DYNAMIC, IntegerType, TensorType
from pten_repl.paddle.legacy.emitting import Call, Outputs, dims_of
from pten_repl.paddle.legacy.program_desc import TENSOR_ARRAY

Ranks = dict[str, int]
"""The rank of what has been written to each array. Its dims may differ with every write."""


def translated(call: Call, ranks: Ranks) -> Outputs | None:
    """None for an op that has nothing to do with arrays."""
    legacy = call.legacy
    if legacy.type == "write_to_array":
        (name,) = legacy.outputs["Out"]
        ranks[name] = len(dims_of(call["X"]))
        if name in call.scope:  # Else nothing ever reads it.
            call.op("array_write_", call.scope[name], call["X"], call["I"])
            # Setting it makes it a branch's result; Paddle's predictor drops a branch with none.
            call.scope[name] = call.scope[name]
        call.unread.clear()
        return {}
    source = legacy.inputs.get("X") or legacy.inputs.get("Input")
    array = call.scope[source[0]] if source else None
    if source is None or array is None or not isinstance(array.type, TensorArrayType):
        return None
    call.unread -= {"X", "Input"}
    element, rank = array.type.element.element_type, ranks.get(source[0])

    def tensor(more_dims: int = 0) -> TensorType:
        count = len(call.declared("Out").dims) if rank is None else rank + more_dims
        return TensorType.get(call.context, (DYNAMIC,) * count, element, None)

    is_array = call.declared("Out").kind == TENSOR_ARRAY
    if is_array and rank is not None:
        ranks[legacy.outputs["Out"][0]] = rank
    made: Value
    match legacy.type:
        case "read_from_array":
            made = call("array_read", array, call["I"], types=[tensor()])
        case "lod_array_length":
            made = call("array_length", array)
        case "assign":
            made = call("assign_array", array, types=[array.type])
        case "slice":
            starts = call.first("StartsTensor|StartsTensorList*|=starts")
            ends = call.first("EndsTensor|EndsTensorList*|=ends")
            if is_array:
                made = call("slice_array", array, starts, ends, types=[array.type])
            else:
                made = call("slice_array_dense", array, starts, types=[tensor()])
        case "tensor_array_to_tensor":
            attrs = {name: call.attrs.get(name) for name in ("axis", "use_stack")}
            int32 = IntegerType.get(call.context, 32)
            types = [tensor(bool(attrs["use_stack"])), TensorType((DYNAMIC,), int32)]
            joined, sizes = call.op("array_to_tensor", array, types=types, **attrs).results
            return {"Out": [joined], "OutIndex": [sizes]}
        case _:
            raise PtenError("it is not defined on a tensor array")
    return {"Out": [made]}
