"""Legacy ops that take more than a renaming to become `pd_op` ops."""

import math
from collections.abc import Callable
from typing import Any

from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.operation import Value
from pten_repl.paddle.legacy.emitting import Call, Outputs, dims_of, dtype_name
from pten_repl.paddle.legacy.renames import Rename, renamed
from pten_repl.paddle.streams import DTYPE_CODES
from pten_repl.tensors.meta import UNKNOWN

Rule = Callable[[Call], Outputs | Value]
"""A bare value is that of the slot `Out`."""

RULES: dict[str, Rule] = {}

_SET_VALUE_BOUNDS = "starts", "ends", "steps"
_OPEN_END = -(2**31)


def rule(*names: str) -> Callable[[Rule], Rule]:
    def register(function: Rule) -> Rule:
        RULES.update(dict.fromkeys(names, function))
        return function

    return register


_BROADCASTING = {
    "elementwise_add": "add",
    "elementwise_sub": "subtract",
    "elementwise_mul": "multiply",
    "elementwise_div": "divide",
    "elementwise_max": "maximum",
    "elementwise_min": "minimum",
    "elementwise_mod": "remainder",
    "elementwise_floordiv": "floor_divide",
    "minus": "subtract",
}
_COMPARISONS = "equal", "not_equal", "less_than", "less_equal", "greater_than", "greater_equal"


@rule(*_BROADCASTING, *_COMPARISONS, "elementwise_pow")
def _broadcasting(call: Call) -> Value:
    """The operand of lower rank lines up with the other from `axis`, not from the end."""
    x, y, axis = call["X"], call["Y"], call.attrs.get("axis", -1)
    if axis >= 0:
        rank = max(len(dims_of(x)), len(dims_of(y)))
        x, y = (
            _aligned(call, each, rank - axis) if len(dims_of(each)) < rank else each
            for each in (x, y)
        )
    return call(_BROADCASTING.get(call.legacy.type, call.legacy.type), x, y)


def _aligned(call: Call, value: Value, rank: int) -> Value:
    dims = dims_of(value)
    if len(dims) == rank or (math.prod(dims) == 1 and len(dims) < rank and UNKNOWN not in dims):
        return value
    kept = [0 if dim == UNKNOWN else dim for dim in dims[:rank]]
    return call("reshape", value, kept + [1] * (rank - len(dims)))


_REDUCTIONS = "sum", "mean", "max", "min", "prod", "all", "any", "amax", "amin"


@rule("frobenius_norm", *(f"reduce_{name}" for name in _REDUCTIONS))
def _reduction(call: Call) -> Outputs:
    axes = call.first("AxisTensor|AxisTensorList*|=dim")
    everything = bool(call.attrs.get("reduce_all"))
    given = {"axis": [] if everything else axes, "reduce_all": everything}
    names = {"keepdim": "keep_dim", "dtype": "out_dtype"}
    return renamed(call, Rename(call.legacy.type.removeprefix("reduce_"), (), names), **given)


@rule("mean")
def _mean(call: Call) -> Value:
    return call("mean", call["X"], [])


@rule("fill_constant")
def _fill_constant(call: Call) -> Value:
    shape, value = call.first("ShapeTensor|ShapeTensorList*|=shape") or [], _filling(call)
    if isinstance(value, Value) or isinstance(shape, Value) or Value in map(type, shape):
        return call("full_with_tensor", value, shape, dtype=call.attrs["dtype"])
    place = "cpu" if call.attrs.get("force_cpu") else None
    return call("full", shape=shape, value=value, dtype=call.attrs["dtype"], place=place)


@rule("fill_constant_batch_size_like")
def _fill_batch(call: Call) -> Outputs:
    return renamed(call, Rename("full_batch_size_like"), value=_filling(call))


def _filling(call: Call) -> Any:
    """`value` is a float32, so Paddle spells the number out beside it."""
    if (computed := call.first("ValueTensor")) is not None:
        return computed
    if not (text := call.attrs.get("str_value")):
        return call.attrs.get("value", 0.0)
    if text.lstrip("-").isdigit() and float(int(text)) != int(text):
        return int(text)
    return float({"True": "1", "False": "0"}.get(text, text))


@rule("fill_zeros_like", "fill_zeros_like2")
def _zeros_like(call: Call) -> Value:
    return call("full_like", call["X"], 0.0)


@rule("assign_value")
def _assign_value(call: Call) -> Outputs:
    return renamed(call, values=_values(call))


def _values(call: Call) -> list[float]:
    """Older files have a list for each dtype, such as `fp32_values`, and fill one."""
    return next((v for name, v in call.attrs.items() if name.endswith("values") and v), [])


@rule("uniform_random")
def _uniform(call: Call) -> Outputs:
    call.require(diag_num=0)
    return renamed(call, Rename("uniform"))


@rule("range")
def _range(call: Call) -> Value:
    return call("arange", call["Start"], call["End"], call["Step"], dtype=dtype_name(call["Start"]))


@rule("set_value")
def _set_value(call: Call) -> Outputs:
    starts, ends, steps = (f"{name.title()}TensorList*|={name}" for name in _SET_VALUE_BOUNDS)
    given = {"ends": _ends(call, call.first(ends), call.first(steps))}
    if "ValueTensor" in call.legacy.inputs:
        operands = "Input", "ValueTensor", starts, "", steps
        return renamed(call, Rename("set_value_with_tensor", operands), **given)
    rename = Rename("set_value", ("Input", starts, "", steps))
    return renamed(call, rename, values=_values(call), **given)


@rule("strided_slice")
def _strided_slice(call: Call) -> Value:
    ends = call.first("EndsTensor|EndsTensorList*|=ends")
    steps = call.first("StridesTensor|StridesTensorList*|=strides")
    dropped = call.attrs.get("decrease_axis") or []
    for at, axis in enumerate(call.attrs["axes"] if isinstance(ends, list) else ()):
        if axis in dropped and isinstance(ends[at], Value):  # `x[i]` is `i:i + 1`, even for -1.
            zero, open_end = (call("full_like", ends[at], n) for n in (0, -_OPEN_END - 1))
            ends[at] = call("where", call("equal", ends[at], zero), open_end, ends[at])
    (sliced,) = renamed(call, ends=_ends(call, ends, steps))["Out"]
    return call("squeeze", sliced, dropped) if dropped else sliced


def _ends(call: Call, ends: Any, steps: Any) -> Any:
    """Walking backwards, an end of -1 means "past the first element", not "the last element"."""
    if isinstance(steps, list) and all(type(step) is int and step > 0 for step in steps):
        return ends
    if all(isinstance(each, list) and Value not in map(type, each) for each in (ends, steps)):
        pairs = zip(ends, steps, strict=True)
        return [_OPEN_END if end == -1 and step < 0 else end for end, step in pairs]
    ends, steps = _as_vector(call, ends), _as_vector(call, steps)
    last, zero, open_end = (call("full_like", ends, number) for number in (-1, 0, _OPEN_END))
    is_open = call("logical_and", call("equal", ends, last), call("less_than", steps, zero))
    return call("where", is_open, open_end, ends)


def _as_vector(call: Call, numbers: Any) -> Value:
    if isinstance(numbers, Value):
        return call("cast", call("reshape", numbers, [-1]), dtype="int64")
    if Value not in map(type, numbers):
        return call("full_int_array", value=numbers)
    return call("concat", [_as_vector(call, number) for number in numbers], 0)


@rule("split")
def _split(call: Call) -> Outputs:
    sections = call.first("SectionsTensorList*|=sections")
    axis = "AxisTensor|=axis"
    if sections:
        return renamed(call, Rename("split", ("X", "", axis)), sections=sections)
    return renamed(call, Rename("split_with_num", ("X", axis)))


@rule("gather")
def _gather(call: Call) -> Outputs:
    return renamed(call, axis=call.first("Axis|=axis") or 0)


@rule("flatten", "flatten2")
def _flatten(call: Call) -> Value:
    """A matrix, whose rows are the dims before `axis`."""
    x, axis = call["X"], call.attrs.get("axis", 1)
    rank = len(dims_of(x))
    if axis == rank:
        x = call("unsqueeze", x, [-1])
    elif axis < rank - 1:
        x = call("flatten", x, start_axis=axis, stop_axis=-1)
    if axis == 0:
        return call("unsqueeze", x, [0])
    return call("flatten", x, start_axis=0, stop_axis=axis - 1) if axis > 1 else x


@rule("matmul")
def _matmul(call: Call) -> Value:
    call.require(head_number=1)
    (product,) = renamed(call)["Out"]
    alpha = call.attrs.get("alpha", 1.0)
    return product if alpha == 1 else call("scale", product, alpha)


@rule("fc")
def _fully_connected(call: Call) -> Value:
    call.require(padding_weights=False)
    columns = call.attrs.get("in_num_col_dims", 1)
    out = call("matmul_with_flatten", call["Input"], call["W"], x_num_col_dims=columns)
    if bias := call.first("Bias"):
        out = call("add", out, bias)
    activation = call.attrs.get("activation_type")
    return call(activation, out) if activation else out


@rule("quantize_linear", "dequantize_linear")
def _quantization(call: Call) -> Outputs:
    """Paddle 3 wants the observer's two sums, which only training uses."""
    sums = [
        call.first(slot) or call("full", shape=[1], value=0.0) for slot in ("InAccum", "InState")
    ]
    top = call.attrs.get("qmax", 2 ** min(call.attrs.get("bit_length", 8) - 1, 31) - 1)
    given = {"in_accum": sums[0], "in_state": sums[1], "qmax": top}
    return renamed(call, qmin=call.attrs.get("qmin", -top - 1), **given)


@rule("multiclass_nms", "multiclass_nms2")
def _multiclass_nms(call: Call) -> Outputs:
    """These tell the number of each image's boxes by a LoD."""
    rename = Rename("multiclass_nms3", ("BBoxes", "Scores"), outputs=("Out", "Index", "Counts"))
    made = renamed(call, rename)
    offsets = call("pad", call("cumsum", made["Counts"][0], 0), 0, paddings=[1, 0])
    return {slot: [call("lod_reset", made[slot][0], offsets)] for slot in call.legacy.outputs}


@rule("lookup_table")
def _lookup_table(call: Call) -> Outputs:
    """Its ids end in a dim of 1, as do those of the first `one_hot`."""
    return renamed(call, Rename("embedding", ("", "W")), x=call("squeeze", call["Ids"], [-1]))


@rule("one_hot")
def _one_hot(call: Call) -> Value:
    call.require(allow_out_of_range=False)
    return call("one_hot", call("squeeze", call["X"], [-1]), call.first("depth_tensor|=depth"))


@rule("tril_triu")
def _triangle(call: Call) -> Outputs:
    return renamed(call, Rename("tril" if call.attrs.get("lower") else "triu"))


@rule("pow")
def _pow(call: Call) -> Value:
    x, exponent = call["X"], call.first("FactorTensor|=factor")
    if isinstance(exponent, Value):
        return call("elementwise_pow", x, call("cast", exponent, dtype=dtype_name(x)))
    return call("pow", x, y=exponent)


@rule("repeat_interleave")
def _repeat_interleave(call: Call) -> Outputs:
    if "RepeatsTensor" in call.legacy.inputs:
        return renamed(call, Rename("repeat_interleave_with_tensor_index", ("X", "RepeatsTensor")))
    return renamed(call)


@rule("allclose", "isclose")
def _close(call: Call) -> Outputs:
    """The tolerances are doubles in text, for want of a better attribute."""
    given = {name: call.first(f"{name.title()}|={name}") for name in ("rtol", "atol")}
    return renamed(call, **{k: float(v) if isinstance(v, str) else v for k, v in given.items()})


@rule("hard_swish")
def _hard_swish(call: Call) -> Value:
    x = call["X"]
    top, scale, offset = (call.attrs.get(*each) for each in _HARD_SWISH.items())
    if (top, scale, offset) == tuple(_HARD_SWISH.values()):
        return call("hardswish", x)
    gate = call("clip", call("scale", x, 1.0, bias=offset), 0.0, top)
    return call("scale", call("multiply", x, gate), 1 / scale)


_HARD_SWISH = {"threshold": 6.0, "scale": 6.0, "offset": 3.0}


@rule("swish")
def _swish(call: Call) -> Value:
    x, beta = call["X"], call.attrs.get("beta", 1.0)
    if beta == 1:
        return call("swish", x)
    return call("multiply", x, call("sigmoid", call("scale", x, beta)))


@rule("relu6")
def _relu6(call: Call) -> Value:
    top = call.attrs.get("threshold", 6.0)
    return call("relu6", call["X"]) if top == 6 else call("clip", call["X"], 0.0, top)


@rule("dropout")
def _dropout(call: Call) -> Outputs:
    rename = Rename("dropout", ("X", "Seed", "=dropout_prob"), outputs=("Out", "Mask"))
    return renamed(
        call, rename, mode=call.attrs.get("dropout_implementation", "downgrade_in_infer")
    )


@rule("pad2d")
def _pad2d(call: Call) -> Value:
    top, bottom, left, right = call.attrs["paddings"]
    is_last = call.attrs.get("data_format") == "NHWC"
    depth = [1 if is_last else 2]
    padded = call(
        "pad3d",
        call("unsqueeze", call["X"], depth),
        [left, right, top, bottom, 0, 0],
        mode={"edge": "replicate"}.get(mode := call.attrs.get("mode", "constant"), mode),
        pad_value=call.attrs.get("pad_value"),
        data_format="NDHWC" if is_last else "NCDHW",
    )
    return call("squeeze", padded, depth)


_RESIZES = [f"{kind}_interp" for kind in ("nearest", "linear", "bilinear", "bicubic", "trilinear")]


@rule(*_RESIZES, *(f"{name}_v2" for name in _RESIZES))
def _resize(call: Call) -> Outputs:
    name, scale = call.legacy.type.removesuffix("_v2"), call.attrs.get("scale", [])
    if not isinstance(scale, list):  # The first version has one factor, which is 0 when unused.
        scale = [scale] * (len(dims_of(call["X"])) - 2) if scale > 0 else []
    return renamed(call, Rename(name, ("X", "OutSize", "SizeTensor*", "Scale")), scale=scale)


@rule("rnn")
def _rnn(call: Call) -> Outputs:
    operands = "Input", "PreState*", "WeightList*", "SequenceLength", ""
    state = call("full", shape=[], value=0.0, dtype="uint8")
    return renamed(
        call, Rename("rnn", operands, None, ("Out", "", "State")), dropout_state_in=state
    )


@rule("cummax", "cummin", "unique", "unique_consecutive", "arg_max", "arg_min")
def _indexing(call: Call) -> Outputs:
    code = call.attrs.get("dtype", 3)
    if call.legacy.type == "unique" and not call.attrs.get("is_sorted"):
        raise PtenError("Paddle 3 has no unsorted form of it")
    return renamed(call, dtype=DTYPE_CODES.get(code, "int64"))
