"""The pair of ops that stands around each quantized tensor. As in Paddle, zero maps to zero."""

from typing import Any

from pten_kernels.arrays import Array, ArrayModule, spread, widened

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.samples import between, case
from pten_repl.dialects.pd_op.shapes import Meta, axis_of, like, product, require, same_dim
from pten_repl.dialects.pd_op.spec import pd_op
from pten_repl.ir.traits import Pure
from pten_repl.tensors.meta import UNKNOWN

_ONE_SCALE = (2, 3), between(1, 2, 1), between(0, 0, 1), (1,), (1,)
_BY_CHANNEL = (2, 3), between(1, 2, 3), between(0, 0, 3), (1,), (1,)


@pd_op.op(
    Pure,
    results=["y", "out_state", "out_accum", "out_scale"],
    samples=[
        case(*_ONE_SCALE, quant_axis=-1),
        case(*_BY_CHANNEL, quant_axis=1, bit_length=4, qmin=-8, qmax=7, round_type=1),
    ],
)
def quantize_linear(
    x: Tensor,
    scale: Tensor,
    zero_point: Tensor,
    in_accum: Tensor,
    in_state: Tensor,
    *,
    quant_axis: int = 0,
    bit_length: int = 8,
    qmin: int = -128,
    qmax: int = 127,
    round_type: int = 0,
    is_test: bool = True,
    only_observer: bool = False,
) -> tuple[Meta, Meta, Meta, Meta]:
    """`x` in whole steps of `scale / qmax`, with a scale for each place along `quant_axis`.

    A negative axis means one scale. `round_type` 0 rounds ties to even and stops at `-qmax - 1`;
    1 rounds them away from zero and stops at `-qmax`. `only_observer` leaves `x` as it is.
    """
    require(is_test, "it learns no scales: export the model in eval mode")
    require(qmin == -qmax - 1, f"only integers are supported, not the range {qmin} to {qmax}")
    count = 1 if quant_axis < 0 else x.shape[axis_of(quant_axis, x.ndim)]
    same_dim(product(*scale.shape), count, "the numbers of scales and of channels")
    unused = like(scale, [UNKNOWN])
    return like(x, dtype=scale.dtype), unused, unused, unused


def _along(scale: Array, x: Array, quant_axis: int) -> Array:
    return widened(scale.reshape(()) if quant_axis < 0 else spread(scale, quant_axis, x.ndim))


@quantize_linear.kernel
def _(xp: ArrayModule, x: Array, scale: Array, *unused: Any, **attrs: Any) -> tuple[Any, ...]:
    top, scales = attrs["qmax"], _along(scale, x, attrs["quant_axis"])
    steps = widened(x) * (top * (1 / xp.where(scales <= 1e-30, scales + 1e-6, scales)))
    if attrs["only_observer"]:
        steps = x
    elif attrs["round_type"] == 0:
        steps = xp.rint(steps).clip(-top - 1, top)
    else:
        steps = xp.trunc(steps + xp.copysign(0.5, steps)).clip(-top, top)
    return steps.astype(scale.dtype), None, None, None


# It has no samples, since Paddle 3.3's executor answers it with the kernel of `quantize_linear`.
dequantize_linear = pd_op.alias(
    "dequantize_linear",
    quantize_linear,
    "Undo `quantize_linear`, but for its rounding: `x * scale / qmax`.",
)


@dequantize_linear.kernel
def _(xp: ArrayModule, x: Array, scale: Array, *unused: Any, **attrs: Any) -> tuple[Any, ...]:
    if not attrs["only_observer"]:
        x = widened(x) * _along(scale, x, attrs["quant_axis"]) / attrs["qmax"]
    return x.astype(scale.dtype), None, None, None
