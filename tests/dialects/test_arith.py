import itertools
import math
import re

import numpy as np
import pytest

from pten_repl.execute.running import run
from pten_repl.ir.diagnostics import PtenError
from pten_repl.text.parsing import parse
from tests.text.mlir_opt import mlir_opt

BINARY = ["addi", "subi", "muli", "andi", "ori", "xori", "maxsi", "minsi", "maxui", "minui"]
DIVISIONS = ["divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi"]
SHIFTS = ["shli", "shrsi", "shrui"]


def evaluate(line, *constants, backend="numpy"):
    """The results of one op on the constants %a, %b and %c, as Python values."""
    lines = [
        f"%{name} = arith.constant {each}" for name, each in zip("abc", constants, strict=False)
    ]
    program = parse("\n".join([*lines, f"arith.{line}"]))
    return run(program, backend=backend)[0].numpy().tolist()


@pytest.mark.parametrize(
    ("line", "a", "b", "wanted"),
    [
        ("addi %a, %b : i8", "127 : i8", "1 : i8", -128),
        ("addi %a, %b : i1", "true", "true", False),
        ("muli %a, %b : i5", "7 : i5", "5 : i5", 3),
        ("divsi %a, %b : i32", "-7 : i32", "2 : i32", -3),
        ("floordivsi %a, %b : i32", "-7 : i32", "2 : i32", -4),
        ("remsi %a, %b : i32", "-7 : i32", "2 : i32", -1),
        ("divui %a, %b : i8", "-2 : i8", "2 : i8", 127),
        ("shrui %a, %b : i8", "-1 : i8", "4 : i8", 15),
        ("shrsi %a, %b : i8", "-16 : i8", "2 : i8", -4),
        ("cmpi slt, %a, %b : i1", "true", "false", True),
        ("cmpi ult, %a, %b : i64", "-1", "0", False),
        ("maximumf %a, %b : f32", "-0.0 : f32", "1.0 : f32", 1.0),
        ("remf %a, %b : f64", "-7.0", "4.0", -3.0),
        ("cmpf une, %a, %b : f32", "0x7FC00000 : f32", "0x7FC00000 : f32", True),
        ("cmpf one, %a, %b : f32", "0x7FC00000 : f32", "1.0 : f32", False),
        (
            "subi %a, %b : tensor<2xi8>",
            "dense<[-128, 5]> : tensor<2xi8>",
            "dense<1> : tensor<2xi8>",
            [127, 4],
        ),
    ],
)
def test_mlirs_semantics(backend, line, a, b, wanted):
    assert evaluate(line, a, b, backend=backend) == wanted


@pytest.mark.parametrize(
    ("line", "a", "wanted"),
    [
        ("extsi %a : i1 to i8", "true", -1),
        ("extui %a : i8 to i32", "-1 : i8", 255),
        ("trunci %a : i32 to i1", "6 : i32", False),
        ("extsi %a : i64 to i128", "-2", -2),
        ("uitofp %a : i8 to f32", "-1 : i8", 255.0),
        ("fptosi %a : f64 to i32", "-2.9", -2),
        ("bitcast %a : f32 to i32", "1.0 : f32", 0x3F800000),
        ("truncf %a upward : f64 to f16", "1.0001", 1 + 2**-10),
        ("truncf %a upward : f64 to f16", "-1.0009", -1.0),
        ("truncf %a toward_zero : f64 to f16", "1.0e9", 65504.0),
        ("truncf %a to_nearest_away : f64 to f16", repr(1 + 2**-11), 1 + 2**-10),
        ("flush_denormals %a : f32", "1.0e-40 : f32", 0.0),
    ],
)
def test_casts(line, a, wanted):
    assert evaluate(line, a) == wanted


def test_zeros_and_nans_in_extremes():
    nan = "0x7FF8000000000000 : f64"
    assert math.copysign(1, evaluate("maximumf %a, %b : f64", "-0.0", "0.0")) == 1
    assert math.copysign(1, evaluate("minimumf %a, %b : f64", "0.0", "-0.0")) == -1
    assert math.isnan(evaluate("maximumf %a, %b : f64", "1.0", nan))
    assert evaluate("maxnumf %a, %b : f64", "1.0", nan) == 1


@pytest.mark.parametrize(
    ("line", "b", "complaint"),
    [
        ("divsi %a, %b : i8", "0 : i8", "divides by zero"),
        ("divsi %a, %b : i8", "-1 : i8", "overflows"),
        ("extsi %a : i8 to i8", "0 : i8", "widens"),
        ("addf %a, %b : i8", "0 : i8", "floating-point-like"),
    ],
)
def test_what_is_undefined_or_invalid_is_an_error(line, b, complaint):
    with pytest.raises(PtenError, match=complaint):
        evaluate(line, "-128 : i8", b)


def test_dynamic_shapes_do_not_broadcast():
    program = parse("""func.func @f(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
      %c = arith.addf %a, %b : tensor<?xf32>
      return %c : tensor<?xf32>
    }""")
    with pytest.raises(PtenError, match="one shape"):
        run(program, [np.ones(1), np.ones(3)])


def integer_cases(width):
    type_, half = f"i{width}", 1 << width - 1
    edges = sorted({n for n in (-half, 1 - half, -7, -1, 0, 1, 2, half - 1) if -half <= n < half})
    for a, b in itertools.product(edges, edges):
        names = [*BINARY, *SHIFTS * (0 <= b < width)]
        names += DIVISIONS * (b != 0 and a != -half and b != -half)
        for name in names:
            yield a, b, f"%r = arith.{name} %a, %b : {type_}", "%r", type_
        for name in ("eq", "slt", "sge", "ule", "ugt"):
            yield a, b, f"%r = arith.cmpi {name}, %a, %b : {type_}", "%r", "i1"
        for name in ("mulsi_extended", "mului_extended"):
            yield a, b, f"%r:2 = arith.{name} %a, %b : {type_}", "%r#1", type_
        yield a, b, f"%r:2 = arith.addui_extended %a, %b : {type_}, i1", "%r#1", "i1"
    for a, name in itertools.product(edges, ("extsi", "extui", "sitofp", "uitofp")):
        target = "i200" if name.startswith("ext") else "f64"
        yield a, 0, f"%r = arith.{name} %a : {type_} to {target}", "%r", target


@pytest.mark.oracle
@pytest.mark.parametrize("width", [1, 5, 8, 32, 47, 64, 128])
def test_the_interpreter_agrees_with_mlirs_constant_folder(width):
    lines, results, types = [], [], []
    for index, (a, b, line, result, type_) in enumerate(integer_cases(width)):
        text = f"%a = arith.constant {a} : i{width}\n%b = arith.constant {b} : i{width}\n{line}"
        lines.append(re.sub(r"%[abr]", rf"\g<0>{index}", text))
        results.append(result.replace("%r", f"%r{index}"))
        types.append(type_)
    body, listed = "\n".join(lines), ", ".join(types)
    text = f"func.func @f() -> ({listed}) {{\n{body}\nreturn {', '.join(results)} : {listed}\n}}"
    folded = parse(mlir_opt(text, "--canonicalize")).body.first.regions[0].blocks[0].last.operands
    compared = [
        (line, ours.numpy().item(), theirs.op.attrs["value"])
        for line, ours, theirs in zip(lines, run(parse(text)), folded, strict=True)
        if theirs.op.name == "arith.constant"
    ]
    assert len(compared) > 0.9 * len(lines)
    assert [each for each in compared if each[1] != each[2]] == []


@pytest.mark.parametrize(
    ("number", "source", "target", "wanted"),
    [
        (2**60 + 2**36 + 1, "i128", "f32", 2**60 + 2**37),
        (-(2**60 + 2**52 + 1), "i64", "bf16", -(2**60 + 2**53)),
        (2**60 + 2**52, "i64", "bf16", 2**60),
        (2**1500, "i2000", "f64", math.inf),
    ],
    ids=["above a tie", "negative", "a tie", "too large"],
)
def test_a_wide_integer_is_rounded_only_once(number, source, target, wanted):
    assert evaluate(f"sitofp %a : {source} to {target}", f"{number} : {source}") == wanted
