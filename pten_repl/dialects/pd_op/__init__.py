"""The `pd_op` dialect. Importing a family's module adds its ops."""

from pten_repl.dialects.pd_op import (  # noqa: F401
    activations,
    binary,
    control_flow,
    convolution,
    creation,
    linalg,
    pooling,
    program,
    reshaping,
    unary,
)
from pten_repl.dialects.pd_op.spec import pd_op

__all__ = ["pd_op"]
