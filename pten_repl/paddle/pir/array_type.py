"""Until `pd_op` has the type of tensor arrays."""

from pten_repl.ir.types import TensorType
from pten_repl.ir.uniqued import Type


class TensorArrayType(Type):
    element: TensorType
