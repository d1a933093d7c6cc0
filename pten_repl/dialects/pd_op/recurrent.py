"""Recurrent networks."""

import math
from typing import Any, Literal

from pten_kernels.arrays import Array, ArrayModule, widened
from pten_kernels.recurrence import recur

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.operands import Tensors
from pten_repl.dialects.pd_op.samples import Sample, between, case, given
from pten_repl.dialects.pd_op.shapes import Meta, like, require, require_rank, same_dims
from pten_repl.dialects.pd_op.spec import pd_op
from pten_repl.ir.traits import Pure
from pten_repl.tensors.dense_tensor import DenseTensor
from pten_repl.tensors.meta import UNKNOWN

_GATES = {"LSTM": 4, "GRU": 3, "RNN_TANH": 1, "RNN_RELU": 1}


def _sample(mode: str, layers: int, ways: int, lengths: list[int] | None = None) -> Sample:
    rows, count = 2 * _GATES[mode], layers * ways
    widths = [width for k in range(count) for width in (3 if k < ways else 2 * ways, 2)]
    weights = [between(-1, 1, rows, width) for width in widths] + [between(-1, 1, rows)] * 2 * count
    state = [(count, 2, 2)] * (2 if mode == "LSTM" else 1)
    operands = (4, 2, 3), state, weights, lengths and given(lengths, "int32"), given(0, "uint8")
    sizes = {"input_size": 3, "hidden_size": 2, "num_layers": layers}
    return case(*operands, mode=mode, is_bidirec=ways == 2, **sizes)


def _flops(out: Any, x: Any, *operands: Any, **attrs: Any) -> int:
    hidden, width = attrs["hidden_size"], out.shape[2]
    inputs = x.shape[2] + hidden + (attrs["num_layers"] - 1) * (width + hidden)
    return 2 * int(math.prod(out.shape) * _GATES[attrs["mode"]] * inputs)


@pd_op.op(
    Pure,
    flops=_flops,
    results=["out", "dropout_state_out", "state", "reserve"],
    samples=[
        _sample("LSTM", 2, 2),
        _sample("LSTM", 1, 2, [2, 4]),
        _sample("GRU", 2, 1),
        _sample("GRU", 2, 2, [3, 1]),
        _sample("RNN_TANH", 1, 2),
        _sample("RNN_RELU", 2, 1),
    ],
)
def rnn(
    x: Tensor,
    pre_state: Tensors,
    weight_list: Tensors,
    sequence_length: Tensor | None = None,
    dropout_state_in: Tensor | None = None,
    *,
    dropout_prob: float = 0.0,
    is_bidirec: bool = False,
    input_size: int,
    hidden_size: int,
    num_layers: int = 1,
    mode: Literal["LSTM", "GRU", "RNN_TANH", "RNN_RELU"] = "RNN_TANH",
    seed: int = 0,
    is_test: bool = True,
) -> tuple[Meta, Meta, Tensors, Meta]:
    """A stack of recurrent layers over `x`, which is [time, batch, input_size].

    `pre_state` holds the first hidden state, and an LSTM's cell state, each [layers * directions,
    batch, hidden_size]. `weight_list` holds the input and the hidden matrix of each layer and
    direction, then their biases in that order. An LSTM's gates are input, forget, candidate and
    output; a GRU's are reset, update and candidate. Dropout between layers, which only training
    has, is refused.
    """
    require_rank(x, 3)
    ways = 2 if is_bidirec else 1
    count, states = num_layers * ways, 2 if mode == "LSTM" else 1
    require(len(pre_state) == states, f"{mode} has {states} states, not {len(pre_state)}")
    require(len(weight_list) in (2 * count, 4 * count), f"it needs {4 * count} weights")
    for state in pre_state:
        same_dims(state.shape, (count, x.shape[1], hidden_size), "a state's shape and the layers'")
    wanted = _GATES[mode] * hidden_size, x.shape[2]
    same_dims(weight_list[0].shape, wanted, "the first weight's shape and the input's")
    out = like(x, (*x.shape[:2], ways * hidden_size))
    return out, Meta("uint8", [UNKNOWN]), list(map(like, pre_state)), Meta("uint8", [UNKNOWN])


@rnn.kernel
def _(
    xp: ArrayModule,
    x: Array,
    pre_state: list[Array],
    weight_list: list[Array],
    sequence_length: Array | None,
    dropout_state_in: DenseTensor | None,
    *,
    num_layers: int,
    mode: str,
    **attrs: Any,
) -> tuple[Array, None, list[Array], None]:
    drops = attrs["dropout_prob"] and num_layers > 1 and not attrs["is_test"]
    require(not drops, "dropout between layers cannot run; export the model in eval mode")
    ways, dtype = 2 if attrs["is_bidirec"] else 1, x.dtype
    x, pre_state, weights = widened([x, pre_state, weight_list])
    biases, finals = weights[2 * ways * num_layers :], []
    for layer in range(num_layers):
        outputs = []
        for way in range(ways):
            k = layer * ways + way
            own = weights[2 * k : 2 * k + 2] + biases[2 * k : 2 * k + 2]
            start = [state[k] for state in pre_state]
            out, final = recur(xp, mode, x, start, own, sequence_length, backwards=way == 1)
            outputs.append(out)
            finals.append(final)
        x = xp.concatenate(outputs, 2)
    state = [xp.stack(each).astype(dtype, copy=False) for each in zip(*finals, strict=True)]
    return x.astype(dtype, copy=False), None, state, None
