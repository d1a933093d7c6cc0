"""One layer of a recurrent network, in one direction."""

from collections.abc import Callable, Sequence

from pten_kernels.arrays import Array, ArrayModule

State = Sequence[Array]
"""The hidden state, and for an LSTM the cell state after it."""


def _logistic(xp: ArrayModule, x: Array) -> Array:
    return 1 / (1 + xp.exp(-x))


def _lstm(xp: ArrayModule, from_input: Array, from_hidden: Array, state: State) -> State:
    gates, width = from_input + from_hidden, state[0].shape[1]
    opened = _logistic(xp, gates)
    candidate = xp.tanh(gates[:, 2 * width : 3 * width])
    cell = opened[:, width : 2 * width] * state[1] + opened[:, :width] * candidate
    return opened[:, 3 * width :] * xp.tanh(cell), cell


def _gru(xp: ArrayModule, from_input: Array, from_hidden: Array, state: State) -> State:
    width = state[0].shape[1]
    opened = _logistic(xp, from_input[:, : 2 * width] + from_hidden[:, : 2 * width])
    candidate = xp.tanh(
        from_input[:, 2 * width :] + opened[:, :width] * from_hidden[:, 2 * width :]
    )
    return (candidate + opened[:, width:] * (state[0] - candidate),)


CELLS: dict[str, Callable[[ArrayModule, Array, Array, State], State]] = {
    "LSTM": _lstm,
    "GRU": _gru,
    "RNN_TANH": lambda xp, from_input, from_hidden, _: (xp.tanh(from_input + from_hidden),),
    "RNN_RELU": lambda xp, from_input, from_hidden, _: (xp.maximum(from_input + from_hidden, 0),),
}


def recur(
    xp: ArrayModule,
    mode: str,
    x: Array,
    state: State,
    weights: Sequence[Array],
    lengths: Array | None,
    *,
    backwards: bool,
) -> tuple[Array, State]:
    """`x` is [T, N, width]. Past its length, a sequence gives zeros and keeps its state."""
    w_input, w_hidden, *biases = weights
    b_input, b_hidden = biases or (0, 0)
    steps, batch, width = x.shape
    inputs = (x.reshape(steps * batch, width) @ w_input.T + b_input).reshape(
        steps, batch, len(w_input)
    )
    out = xp.empty((steps, *state[0].shape), x.dtype)
    for step in range(steps)[:: -1 if backwards else 1]:
        after = CELLS[mode](xp, inputs[step], state[0] @ w_hidden.T + b_hidden, state)
        if lengths is None:
            out[step], state = after[0], after
        else:
            is_live = (step < lengths)[:, None]
            out[step] = xp.where(is_live, after[0], 0)
            state = [xp.where(is_live, new, old) for new, old in zip(after, state, strict=True)]
    return out, state
