import random
import subprocess

import pytest

import pten_repl as pten
from tests.oracles import require_tool

BAD = {
    "does not dominate": """func.func @f() {
        %a = arith.addi %b, %b : i32
        %b = arith.constant 1 : i32
        return }""",
    "isolated from above": """%a = arith.constant 1 : i32
        "func.func"() <{function_type = () -> i32, sym_name = "f"}> ({
          "func.return"(%a) : (i32) -> () }) : () -> ()""",
    "needs a terminator": "func.func @f() { %a = arith.constant 1 : i32 }",
    "must be the last op": "func.func @f() { return \n return }",
    "redefines the symbol @f": "func.func private @f()\nfunc.func private @f()",
    "entry block": 'func.func @f() { ^a: "x.br"()[^a] : () -> () }',
    "same type": '%a = arith.constant 1 : i32\n%b = "arith.addi"(%a, %a) : (i32, i32) -> i64',
    "expects 2 operands": '%a = arith.constant 1 : i32\n%b = "arith.addi"(%a) : (i32) -> i32',
    "requires attribute 'value'": '%a = "arith.constant"() : () -> i32',
    "expects 0 regions": '%a = "arith.constant"() ({}) {value = 1 : i32} : () -> i32',
    "directly inside": '"func.return"() : () -> ()',
}


def mlir_accepts(text):
    command = [require_tool("mlir-opt-19"), "--allow-unregistered-dialect"]
    return subprocess.run(command, input=text, text=True, capture_output=True).returncode == 0


@pytest.mark.parametrize("message", BAD)
def test_each_fault_is_named_and_located(message):
    with pytest.raises(pten.PtenError, match=message) as caught:
        pten.parse(BAD[message])
    assert "^" in str(caught.value)


@pytest.mark.oracle
@pytest.mark.parametrize("message", BAD)
def test_mlir_refuses_the_same(message):
    assert not mlir_accepts(BAD[message])


def random_cfg(rng):
    """Blocks that each define a value and use another block's, with random branches."""
    count = rng.randint(2, 6)
    edges = {
        n: rng.sample(range(1, count), rng.randint(0, min(2, count - 1))) for n in range(count)
    }
    uses = {n: rng.choice([0, n, rng.randrange(count)]) for n in range(count)}
    blocks = [
        f'^b{n}: %v{n} = "t.def"() : () -> i32\n "t.end"(%v{uses[n]})'
        + (f"[{', '.join(f'^b{to}' for to in edges[n])}]" if edges[n] else "")
        + " : (i32) -> ()"
        for n in range(count)
    ]
    return "func.func @f() {\n" + "\n".join(blocks) + "\n}", edges, uses


def reachable(edges, avoiding=None):
    seen, pending = set(), [0]
    while pending:
        if (block := pending.pop()) not in seen and block != avoiding:
            seen.add(block)
            pending += edges[block]
    return seen


def accepts(text):
    program = pten.parse(text, verify=False)
    try:
        program.verify()
    except pten.PtenError as error:
        assert "does not dominate" in error.message
        return False
    return True


def test_dominance_matches_its_definition():
    rng, verdicts = random.Random(1), set()
    for _ in range(300):
        text, edges, uses = random_cfg(rng)
        expected = all(n not in reachable(edges, avoiding=uses[n]) for n in reachable(edges))
        assert accepts(text) == expected, text
        verdicts.add(expected)
    assert verdicts == {True, False}


@pytest.mark.oracle
def test_dominance_matches_mlir():
    rng = random.Random(2)
    for _ in range(25):
        text, _, _ = random_cfg(rng)
        assert accepts(text) == mlir_accepts(text), text
