"""Message passing. A node is a row, and edge `e` leads from `src_index[e]` to `dst_index[e]`."""

from typing import Any, Literal, TypeAlias

import numpy as np
from pten_kernels.arrays import Array, ArrayModule, checked_indices, to_host

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.operands import IntArray
from pten_repl.dialects.pd_op.samples import case, given
from pten_repl.dialects.pd_op.sequences import pool_runs
from pten_repl.dialects.pd_op.shapes import (
    Meta,
    broadcast,
    check_size,
    like,
    require_one_dtype,
    same_dim,
)
from pten_repl.dialects.pd_op.spec import pd_op
from pten_repl.ir.traits import Pure
from pten_repl.tensors.meta import UNKNOWN, Dims

Reduction: TypeAlias = Literal["SUM", "MEAN", "MAX", "MIN"]
Message: TypeAlias = Literal["ADD", "MUL"]

_EDGES = given([0, 1, 3, 0, 2]), given([2, 0, 2, 2, 1])


def _edge_count(src_index: Tensor, dst_index: Tensor) -> int:
    return same_dim(src_index.shape[0], dst_index.shape[0], "the numbers of sources and of targets")


def _node_count(x: Any, out_size: IntArray) -> int:
    size = out_size[0] if out_size else 0
    count: int = UNKNOWN if size is None else size if size > 0 else x.shape[0]
    return count


def _message_dims(x: Tensor, y: Tensor) -> Dims:
    require_one_dtype(x, y)
    return broadcast(x.shape[1:], y.shape[1:])


def _rows(xp: ArrayModule, x: Array, index: Array) -> Array:
    return x[checked_indices(xp, index.ravel(), len(x), negative=False, what="node")]


def _combined(x: Array, y: Array, message_op: str) -> Array:
    ndim = max(x.ndim, y.ndim)
    x, y = (each.reshape(len(each), *[1] * (ndim - each.ndim), *each.shape[1:]) for each in (x, y))
    return x + y if message_op == "ADD" else x * y


def _received(xp: ArrayModule, messages: Array, targets: Array, count: int, how: str) -> Array:
    check_size(xp, (count, *messages.shape[1:]), np.int64)
    nodes = to_host(checked_indices(xp, targets.ravel(), count, negative=False, what="node"))
    order = np.argsort(nodes, kind="stable")
    offsets = np.searchsorted(nodes[order], np.arange(count + 1))
    return pool_runs(xp, to_host(messages)[order], offsets, how.replace("MEAN", "AVERAGE"), 0)


@pd_op.op(
    Pure,
    results=["out", "dst_count"],
    samples=[
        *(case((4, 2), *_EDGES, [0], reduce_op=how) for how in ("SUM", "MEAN", "MAX")),
        case((4, 2), *_EDGES, [6], reduce_op="MIN"),
    ],
)
def send_u_recv(
    x: Tensor,
    src_index: Tensor,
    dst_index: Tensor,
    out_size: IntArray = (0,),
    *,
    reduce_op: Reduction = "SUM",
) -> tuple[Meta, Meta]:
    """For each node, a reduction of the rows that lead to it, or 0 if none does.

    There are `out_size` nodes if that is positive, and else as many as `x` has.
    """
    _edge_count(src_index, dst_index)
    return like(x, (_node_count(x, out_size), *x.shape[1:])), Meta("int32", [UNKNOWN])


@send_u_recv.kernel
def _(
    xp: ArrayModule, x: Array, src_index: Array, dst_index: Array, out_size: Dims, *, reduce_op: str
) -> tuple[Array, None]:
    messages = _rows(xp, x, src_index)
    return _received(xp, messages, dst_index, _node_count(x, out_size), reduce_op), None


@pd_op.op(
    Pure,
    results=["out", "dst_count"],
    samples=[
        case((4, 2), (5, 2), *_EDGES, [0]),
        case((4, 2, 3), (5, 1), *_EDGES, [3], message_op="MUL", reduce_op="MAX"),
    ],
)
def send_ue_recv(
    x: Tensor,
    y: Tensor,
    src_index: Tensor,
    dst_index: Tensor,
    out_size: IntArray = (0,),
    *,
    message_op: Message = "ADD",
    reduce_op: Reduction = "SUM",
) -> tuple[Meta, Meta]:
    """`send_u_recv`, where each edge first adds or multiplies in its own row of `y`."""
    same_dim(_edge_count(src_index, dst_index), y.shape[0], "the numbers of edges and of y's rows")
    return like(x, (_node_count(x, out_size), *_message_dims(x, y))), Meta("int32", [UNKNOWN])


@send_ue_recv.kernel
def _(
    xp: ArrayModule,
    x: Array,
    y: Array,
    src_index: Array,
    dst_index: Array,
    out_size: Dims,
    **attrs: Any,
) -> tuple[Array, None]:
    messages = _combined(_rows(xp, x, src_index), y, attrs["message_op"])
    return _received(xp, messages, dst_index, _node_count(x, out_size), attrs["reduce_op"]), None


@pd_op.op(
    Pure, samples=[case((4, 2), (3, 2), *_EDGES), case((4, 2), (4, 1), *_EDGES, message_op="MUL")]
)
def send_uv(
    x: Tensor, y: Tensor, src_index: Tensor, dst_index: Tensor, *, message_op: Message = "ADD"
) -> Meta:
    """For each edge, the sum or product of its source's row of `x` and its target's row of `y`."""
    return like(x, (_edge_count(src_index, dst_index), *_message_dims(x, y)))


@send_uv.kernel
def _(
    xp: ArrayModule, x: Array, y: Array, src_index: Array, dst_index: Array, *, message_op: str
) -> Array:
    return _combined(_rows(xp, x, src_index), _rows(xp, y, dst_index), message_op)
