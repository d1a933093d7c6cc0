"""Round trips, as `mlir-opt` and JAX's own MLIR judge them."""

import random
import struct

import pytest

from pten_repl.text.parsing import parse
from tests.oracles import require_module
from tests.text.generators import jax_dumps, make
from tests.text.mlir_opt import judged, mlir_opt
from tests.text.samples import ATTRIBUTES, BRANCHES, NEWER_ATTRIBUTES, PROGRAM, TYPES

pytestmark = pytest.mark.oracle

SPLIT = "\n// -----\n"


def holding(attributes):
    return "\n".join(f'"my.op"() {{a = {each}}} : () -> ()' for each in attributes)


@pytest.mark.parametrize("generic", [True, False])
@pytest.mark.parametrize("locations", [True, False])
def test_the_corpus(shared, generic, locations):
    paths = (shared / "mlir" / "corpus").glob("*.mlir")
    texts = [path.read_text() for path in paths if (".loc" in path.suffixes) == locations]
    assert len(texts) == (18 if locations else 242)
    ours = [parse(text).text(generic, locations) for text in texts]
    options = ["--split-input-file", *["--mlir-print-debuginfo"] * locations]
    assert judged(SPLIT.join(ours), *options) == judged(SPLIT.join(texts), *options)


@pytest.mark.parametrize(
    "text",
    [PROGRAM, BRANCHES, holding(ATTRIBUTES + TYPES), make(2000, 3)],
    ids=["custom", "branches", "attributes", "generated"],
)
def test_we_and_mlir_read_each_other(text):
    for theirs in (text, judged(text), mlir_opt(text)):
        program = parse(theirs)
        assert judged(program.text()) == judged(program.text(generic=True)) == judged(theirs)


def test_decimals_round_as_in_mlir():
    rng = random.Random(0)
    names = [
        "f16",
        "bf16",
        "tf32",
        "f32",
        "f64",
        "f80",
        "f128",
        "f8E5M2",
        "f8E4M3",
        "f8E4M3FN",
        "f8E5M2FNUZ",
        "f8E4M3FNUZ",
    ]
    ties = [
        (1 + n / 2**bits) * (1 + nudge)
        for n in (1, 3)
        for bits in (3, 4, 8, 11, 24)
        for nudge in (0, 2**-40)
    ]
    anywhere = [struct.unpack("f", rng.randbytes(3) + bytes([n]))[0] for n in range(127)]
    numbers = [*ties, *anywhere, *(rng.uniform(-500, 500) for _ in range(50)), 1e-320, 1e300]
    text = holding(f"{number:.17e} : {name}" for name in names for number in numbers)
    assert judged(parse(text).text()) == judged(text)


def test_affine_expressions_keep_their_meaning():
    rng = random.Random(0)

    def expression(depth):
        if depth == 0:
            return rng.choice(["d0", "d1", "s0", "0", "1", "-2", "3"])
        left, constant = expression(depth - 1), rng.choice(["1", "2", "4", "s0"])
        return rng.choice(
            [
                f"{left} {rng.choice('+-')} {expression(depth - 1)}",
                f"({left}) {rng.choice(['*', 'mod', 'floordiv', 'ceildiv'])} {constant}",
                f"{constant} * -({left})",
            ]
        )

    text = judged(holding(f"affine_map<(d0, d1)[s0] -> ({expression(3)})>" for _ in range(300)))
    assert judged(parse(text).text()) == judged(text)


def judged_by_jax(text):
    context = require_module("jax.interpreters.mlir").make_ir_context()
    context.allow_unregistered_dialects = True
    module = require_module("jaxlib.mlir.ir").Module.parse(text, context)
    return module.operation.get_asm(print_generic_op_form=True, enable_debug_info=True)


def test_fresh_dumps_from_jax():
    require_module("jax")
    texts = jax_dumps()
    texts["newer"] = judged_by_jax(holding(NEWER_ATTRIBUTES))
    for name, text in texts.items():
        for generic in (True, False):
            assert judged_by_jax(parse(text).text(generic, locations=True)) == text, name
