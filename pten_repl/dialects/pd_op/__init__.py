"""The `pd_op` dialect. Importing a family's module adds its ops."""

from pten_repl.dialects.pd_op import (  # noqa: F401
    activations,
    binary,
    control_flow,
    convolution,
    counting,
    creation,
    detection,
    diagonals,
    indexing,
    joining,
    linalg,
    losses,
    matrices,
    normalization,
    pooling,
    program,
    random,
    ranges,
    rearranging,
    recurrent,
    reductions,
    regions,
    reshaping,
    resizing,
    scans,
    search,
    sequences,
    signals,
    slicing,
    tensor_arrays,
    unary,
    unpooling,
)
from pten_repl.dialects.pd_op.spec import pd_op

__all__ = ["pd_op"]
