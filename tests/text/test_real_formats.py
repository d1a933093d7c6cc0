"""With MLIR's own dialects declared, its custom syntax and ours read each other."""

import re
from pathlib import Path

import numpy as np
import pytest

import pten_repl as pten
from pten_repl.ir.locations import NameLoc
from pten_repl.ir.source import Source
from pten_repl.text.op_parser import OpParser
from tests.oracles import require
from tests.text.generators import make
from tests.text.mlir_opt import judged, mlir_opt
from tests.text.samples import PROGRAM

pytestmark = pytest.mark.oracle

INCLUDE = Path("/usr/lib/llvm-19/include")
DIALECTS = [
    *["Affine/IR/AffineOps", "Arith/IR/ArithOps", "Bufferization/IR/BufferizationOps"],
    *["Complex/IR/ComplexOps", "ControlFlow/IR/ControlFlowOps", "EmitC/IR/EmitC"],
    *["Func/IR/FuncOps", "IRDL/IR/IRDLOps", "MLProgram/IR/MLProgramOps", "Math/IR/MathOps"],
    *["MemRef/IR/MemRefOps", "PDL/IR/PDLOps", "PDLInterp/IR/PDLInterpOps", "SCF/IR/SCFOps"],
    *["Tensor/IR/TensorOps", "Tosa/IR/TosaOps", "UB/IR/UBOps", "Vector/IR/VectorOps"],
    "LLVMIR/LLVMOps LLVMIR/LLVMIntrinsicOps",
    "Transform/IR/TransformOps Transform/IR/TransformTypes Linalg/TransformOps/LinalgTransformOps",
    "Linalg/IR/LinalgOps Linalg/IR/LinalgStructuredOps",
]
SPLIT = "\n// -----\n"
LINE = re.compile(r'^ *(%[^=]+ = )?[\w.]+(.*) loc\("(\d+)"\)$', re.MULTILINE)


@pytest.fixture(scope="module")
def corpus(shared):
    """Each file's text, and its program in a context that knows MLIR's dialects."""
    require(INCLUDE.exists(), "MLIR 19's include folder")
    context = pten.IrContext()
    for names in DIALECTS:
        paths = [INCLUDE / "mlir" / "Dialect" / f"{name}.td" for name in names.split()]
        includes = "\n".join(f'include "{path}"' for path in paths)
        pten.declare(includes if paths[1:] else paths[0], [INCLUDE], context=context)
    paths = sorted((shared / "mlir" / "corpus").glob("*.mlir"))
    texts = [path.read_text() for path in paths]
    return texts, [pten.parse(text, context=context) for text in texts]


def is_declarative(op):
    return "custom<" not in (op.definition.assembly_format or "custom<")


def test_mlir_reads_our_custom_syntax(corpus):
    texts, programs = corpus
    ours = SPLIT.join(program.text() for program in programs)
    assert judged(ours, "--split-input-file") == judged(SPLIT.join(texts), "--split-input-file")
    names = {op.name for program in programs for op in program.walk() if is_declarative(op)}
    assert len(names) > 180
    assert {name for name in names if f'"{name}"(' in ours} == set()


def test_we_read_mlirs_custom_syntax(corpus):
    """One op at a time, since those around it may have syntax that only C++ can read."""
    _, programs = corpus
    numbered = []
    for program in programs:
        for op in program.walk():
            op.location = NameLoc(str(len(numbered)), context=op.context)
            numbered.append(op)
    options = "--split-input-file", "--mlir-print-debuginfo", "--mlir-print-local-scope"
    theirs = mlir_opt(SPLIT.join(each.text(True, True) for each in programs), *options)
    read = set()
    for results, rest, number in LINE.findall(theirs):
        op = numbered[int(number)]
        if is_declarative(op) and not op.regions:
            parser = OpParser(Source(f"{results}{op.name}{rest}"), op.context)
            if len(op.operands) == 1:  # Its type may be one that only C++ infers.
                parser._values.values[re.search(r"%[\w#]+", rest)[0].removesuffix("#0")] = (
                    op.operands[0]
                )
            assert signature(parser._operation()) == signature(op)
            assert parser.at_end
            read.add(op.name)
    assert len(read) > 170


def signature(op):
    """MLIR leaves out an attribute that equals its default, and prints resources apart."""
    defaults = {a.name: a.default(op.context) for a in op.definition.attributes if a.default}
    attributes = {
        name: str(value) for name, value in (defaults | dict(op.attributes.entries)).items()
    }
    return attributes, [v.type for v in op.operands], [v.type for v in op.results]


def test_built_in_syntax_and_kernels_outlive_mlirs_own_definitions():
    require(INCLUDE.exists(), "MLIR 19's include folder")
    generated = make(300, 2, custom=True)
    inputs = [1, 2, 3, 0.5, 0.25, np.ones((4, 8)), np.ones(16)]
    before = pten.run(pten.parse(generated), inputs, function="f0")
    for name in ("Arith/IR/ArithOps", "Func/IR/FuncOps", "SCF/IR/SCFOps"):
        assert pten.declare(INCLUDE / "mlir" / "Dialect" / f"{name}.td", [INCLUDE]).generation == 2
    assert pten.parse(PROGRAM).text() == PROGRAM
    after = pten.run(pten.parse(generated), inputs, function="f0")
    for old, new in zip(before, after, strict=True):
        np.testing.assert_array_equal(new.numpy(), old.numpy(), strict=True)
