"""A short sitting, typed into a real IPython shell."""

import os
from pathlib import Path

from IPython.terminal.interactiveshell import TerminalInteractiveShell
from traitlets.config import Config

CELLS = [
    "%load_ext pten_repl",
    """%%pten dialect
include "mlir/IR/OpBase.td"
def Toy : Dialect { let name = "toy"; }
def Square : Op<Toy, "square", [Pure, SameOperandsAndResultType]> {
  let summary = "Square each element.";
  let arguments = (ins F32Tensor:$x);
  let results = (outs F32Tensor:$y);
  let assemblyFormat = "$x attr-dict `:` type($x)";
}""",
    """import pten_repl as pten
@pten.kernel("toy.square")
def square(xp, x):
    return x * x""",
    "%pten op a = pten_dt.create_inited_tensor.f32 shape=[2, 2] values=[1, 2, 3, 4]",
    "%pten op b = toy.square a",
    "%pten storage b",
    """%%pten ir prog
func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
  %y = toy.square %x : tensor<3xf32>
  %z = arith.addf %y, %x : tensor<3xf32>
  return %z : tensor<3xf32>
}""",
    "%pten graph prog",
    "%pten run prog x=[1, 2, 3]",
    "model = %pten load models/mlp",
    "%pten graph model",
    "%pten run model models/mlp/inputs.npz",
]

os.chdir(Path(__file__).parent.parent / "notebooks")
config = Config({"HistoryManager": {"enabled": False}})
shell = TerminalInteractiveShell.instance(config=config, simple_prompt=True)
for number, cell in enumerate(CELLS, 1):
    prompt = f"In [{number}]: "
    print("\n" + prompt + cell.replace("\n", "\n" + "...: ".rjust(len(prompt))), flush=True)
    if not shell.run_cell(cell, store_history=True).success:
        raise SystemExit(1)
