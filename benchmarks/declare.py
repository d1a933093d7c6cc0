"""Declaring dialects from TableGen, beside LLVM's own front end.

    python benchmarks/declare.py

"First" is the first declaration of a fresh process, after its imports; "again" is a changed text
in the same process. Each figure is the least CPU time of several runs. `llvm-tblgen-19` only
evaluates the records: it makes no dialect. The rows that need MLIR's includes skip without them.
"""

import json
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

RUNS = 5
SAMPLES = Path(__file__).parent.parent / "tests/ods/samples"
CELL = """
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
def Toy : Dialect { let name = "toy"; }
def Square : Op<Toy, "square", [Pure, SameOperandsAndResultType]> {
  let arguments = (ins F32Tensor:$x);
  let results = (outs F32Tensor:$y);
  let assemblyFormat = "$x attr-dict `:` type($x)";
}
"""
TIMED = """
import json, sys, time
from pathlib import Path
from pten_repl import declare

path, times = Path(sys.argv[1]), []
for text in path.read_text(), path.read_text().replace("summary = \\"", "summary = \\"A"):
    start = time.process_time()
    dialect = declare(text, [path.parent, *sys.argv[2:]])
    times.append(time.process_time() - start)
print(json.dumps([*times, len(dialect.ops)]))
"""


def ours(path, include_dirs):
    command = [sys.executable, "-c", TIMED, path, *include_dirs]
    runs = [json.loads(subprocess.check_output(command)) for _ in range(RUNS)]
    return [min(column) for column in zip(*runs, strict=True)]


def tblgen(path, root):
    def children():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    def once():
        start = children()
        command = ["llvm-tblgen-19", "--null-backend", f"-I{root}", f"-I{path.parent}", path]
        subprocess.run(command, check=True, capture_output=True)
        return children() - start

    return min(once() for _ in range(RUNS))


def main(cell):
    root = None
    if shutil.which("llvm-config-19"):
        prefix = subprocess.check_output(["llvm-config-19", "--prefix"], text=True)
        root = Path(prefix.strip()) / "include"
    cases = [(cell, []), (SAMPLES / "toy.td", []), (SAMPLES / "gadgets.td", [])]
    if root:
        for name in ("Arith/IR/ArithOps.td", "Tosa/IR/TosaOps.td", "SPIRV/IR/SPIRVOps.td"):
            cases.append((root / "mlir/Dialect" / name, [root]))
    print(f"{'file':<14}{'includes':<10}{'ops':>5}{'first':>11}{'again':>11}{'llvm-tblgen':>14}")
    for path, include_dirs in cases:
        first, again, ops = ours(path, include_dirs)
        peer = f"{tblgen(path, root) * 1e3:.0f} ms" if root else "-"
        includes = "MLIR's" if include_dirs else "bundled"
        times = f"{first * 1e3:>8.0f} ms{again * 1e3:>8.0f} ms{peer:>14}"
        print(f"{path.name:<14}{includes:<10}{ops:>5}{times}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        (cell := Path(folder) / "cell.td").write_text(CELL)
        main(cell)
