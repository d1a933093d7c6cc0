"""Finding the best sequence of tags."""

import numpy as np
from pten_kernels.arrays import Array, ArrayModule, in_float32, to_host

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.samples import case, given
from pten_repl.dialects.pd_op.shapes import Meta, like, require, require_rank, same_dim, same_dims
from pten_repl.dialects.pd_op.spec import pd_op
from pten_repl.ir.traits import Pure
from pten_repl.tensors.meta import UNKNOWN

_LATTICE = (3, 5, 4), (4, 4), given([4, 1, 3])


@pd_op.op(
    Pure,
    results=["scores", "path"],
    samples=[case(*_LATTICE), case(*_LATTICE, include_bos_eos_tag=False)],
)
def viterbi_decode(
    potentials: Tensor,
    transition_params: Tensor,
    lengths: Tensor,
    *,
    include_bos_eos_tag: bool = True,
) -> tuple[Meta, Meta]:
    """The best score and path through [batch, steps, tags], padded with 0 to the longest.

    With `include_bos_eos_tag`, the transitions' last row scores a start and the one before an end.
    """
    require_rank(potentials, 3)
    batch, _, tags = potentials.shape
    same_dims(transition_params.shape, (tags, tags), "the transitions and the tags")
    batch = same_dim(batch, lengths.shape[0], "the numbers of sequences and of lengths")
    return like(potentials, [batch]), Meta("int64", [batch, UNKNOWN])


@viterbi_decode.kernel
@in_float32
def _(
    xp: ArrayModule,
    potentials: Array,
    transition_params: Array,
    lengths: Array,
    *,
    include_bos_eos_tag: bool,
) -> tuple[Array, Array]:
    # Each step is tiny and waits for the one before, so the host does best.
    marks, moves, counts = map(to_host, (potentials, transition_params, lengths.ravel()))
    fit = ((counts >= 0) & (counts <= marks.shape[1])).all()
    require(fit, f"the lengths must lie between 0 and {marks.shape[1]}")
    best, origins = marks[:, 0] + (moves[-1] if include_bos_eos_tag else 0), []
    path = np.zeros((len(marks), counts.max(initial=0)), np.int64)
    for step in range(1, path.shape[1]):
        reached = best[:, :, None] + moves
        origins.append(reached.argmax(1))
        best = np.where((step < counts)[:, None], reached.max(1) + marks[:, step], best)
    if include_bos_eos_tag:
        best = best + moves[-2] * (counts > 0)[:, None]
    tags, rows = best.argmax(1), np.arange(len(marks))
    for step in reversed(range(path.shape[1])):
        path[:, step] = tags * (step < counts)
        if step:
            tags = np.where(step < counts, origins[step - 1][rows, tags], tags)
    return xp.asarray(best.max(1)), xp.asarray(path)
