"""MLIR's own dialects, declared from its include folder."""

import itertools
import re
import subprocess

import pytest

import pten_repl as pten
from tests.ods.llvm import mlir_includes
from tests.oracles import require_tool

pytestmark = pytest.mark.oracle


def files_with_ops(root):
    """The files that llvm-tblgen accepts alone, less the SPIR-V ones that SPIRVOps.td includes."""
    fragments = re.compile(r"SPIRV(?!Ops)|TosaUtilOps|TosaOpBase|yamlgen|AccCommon|OmpCommon")
    for path in [root / "mlir/IR/BuiltinOps.td", *sorted(root.glob("mlir/Dialect/**/*.td"))]:
        is_of_a_dialect = re.search(r"Op\b|: *Dialect\b|Base\.td|Dialect\.td", path.read_text())
        if is_of_a_dialect and not fragments.search(path.name):
            yield path


def test_all_dialects_load_and_nearly_all_constraints_are_checked():
    root, dialects, ops = mlir_includes(), set(), {}
    for path in files_with_ops(root):
        try:
            dialect = pten.declare(path, [root], context=pten.IrContext())
        except pten.PtenError as error:
            assert error.message == "this defines no dialect"
            continue
        dialects.add(dialect.name)
        ops |= {op.name: op for op in dialect.ops.values() if op.origin != "built in"}
    assert (len(dialects), len(ops)) == (47, 1934)
    parts = [part for op in ops.values() for part in op.operands + op.results + op.attributes]
    assert len(parts) > 6700
    assert sum(bool(part.constraint.unchecked) for part in parts) <= 12
    for op in ops.values():
        for value in op.operands + op.results:
            if build := value.constraint.build:
                assert value.constraint.accepts(build(op.context)), op.name


TYPES = ["i1", "i32", "ui8", "index", "f32", "complex<f32>", "vector<4xf32>", "tensor<4xi32>"]
TYPES += ["tensor<4xi1>", "memref<4xf32>", "!llvm.ptr"]


@pytest.mark.parametrize(
    "file", ["Arith/IR/ArithOps", "Math/IR/MathOps", "Complex/IR/ComplexOps", "LLVMIR/LLVMOps"]
)
def test_we_refuse_the_types_that_mlir_refuses(file):
    root = mlir_includes()
    dialect = pten.declare(root / f"mlir/Dialect/{file}.td", [root])
    cases = []
    for op in dialect.ops.values():
        is_plain = all(attribute.optional for attribute in op.attributes) and not op.regions
        is_whole = not op.unchecked and not any(trait.unchecked for trait in op.all_traits)
        if is_plain and is_whole and len(op.results) == 1:
            for given, result in itertools.product(TYPES, repeat=2):
                values, types = (", ".join([word] * len(op.operands)) for word in ("%x", given))
                use = f'%y = "{op.name}"({values}) : ({types}) -> {result}'
                cases.append(f"func.func @f(%x: {given}) {{ {use} return }}")
    cases = cases[::5]
    command = [require_tool("mlir-opt-19"), "--split-input-file", "-o", "/dev/null"]
    done = subprocess.run(command, input="\n// -----\n".join(cases), capture_output=True, text=True)
    refused = {
        int(line) // 2 for line in re.findall(r"split at <stdin>:(\d+) .*error", done.stderr)
    }
    assert 0 < len(refused) < len(cases)
    assert [case for i, case in enumerate(cases) if verifies(case) == (i in refused)] == []


def verifies(text):
    try:
        pten.parse(text)
    except pten.PtenError:
        return False
    return True
