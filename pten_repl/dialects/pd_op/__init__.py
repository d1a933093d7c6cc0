"""The `pd_op` dialect. Importing a family's module adds its ops."""

from pten_repl.dialects.pd_op import (  # noqa: F401
    activations,
    binary,
    control_flow,
    convolution,
    creation,
    indexing,
    linalg,
    losses,
    normalization,
    pooling,
    program,
    random,
    rearranging,
    recurrent,
    reductions,
    reshaping,
    resizing,
    search,
    sequences,
    slicing,
    tensor_arrays,
    unary,
)
from pten_repl.dialects.pd_op.spec import pd_op

__all__ = ["pd_op"]
