import random

import pytest

import pten_repl as pten
from pten_repl.ir.types import FloatType, IntegerType

CHAIN = """
func.func @f(%x: i32) -> i32 {
  %a = arith.addi %x, %x : i32
  %b = arith.muli %a, %x : i32
  return %b : i32
}"""


def ops_of(program, name):
    return [op for op in program.walk() if op.name == name]


def test_walk_is_in_text_order_and_ops_are_stable_objects():
    program = pten.parse(CHAIN)
    names = ["builtin.module", "func.func", "arith.addi", "arith.muli", "func.return"]
    assert [op.name for op in program.walk()] == names
    assert all(a is b for a, b in zip(program.walk(), program.walk(), strict=True))


def test_use_lists_follow_edits():
    program = pten.parse(CHAIN)
    (add,), (mul,) = ops_of(program, "arith.addi"), ops_of(program, "arith.muli")
    x = add.operands[0]
    assert x.uses == [(add, 0), (add, 1), (mul, 1)]
    with pytest.raises(pten.PtenError, match=r"cannot be erased while 'arith\.muli' uses it"):
        add.erase()
    add.result.replace_all_uses_with(x)
    add.erase()
    assert x.uses == [(mul, 0), (mul, 1)]
    program.verify()


def test_an_erased_op_says_so():
    program = pten.Program()
    op = program.builder().create("arith.constant", (), {"value": 1})
    op.erase()
    assert "erased" in repr(op)
    assert "erased" in repr(op.result)
    for use in (op.text, op.erase, lambda: program.builder().create("arith.addi", [op.result] * 2)):
        with pytest.raises(pten.PtenError, match="was erased"):
            use()


def test_random_edits_keep_lists_and_uses_consistent():
    rng, program = random.Random(0), pten.Program()
    root = program.builder().create("arith.constant", (), {"value": 1})
    model = [root]
    for _ in range(1500):
        op = rng.choice(model)
        if rng.random() < 0.4 and op is not root and not op.has_uses:
            op.erase()
            model.remove(op)
        else:
            builder = pten.Builder(op.next) if op.next else program.builder()
            made = builder.create("arith.addi", [root.result, op.result])
            model.insert(model.index(op) + 1, made)
    assert program.body.ops == model
    for op in model:
        users = {other for other in model if op.result in other.operands}
        assert set(op.result.users) == users
    program.verify()


def test_a_clone_shares_no_op_and_keeps_forward_references():
    text = '%0 = "a.use"(%1) : (i32) -> i32\n%1 = "a.make"(%0) : (i32) -> i32'
    program = pten.parse(text)
    copy = program.clone()
    assert copy.text(locations=True) == program.text(locations=True)
    assert not set(copy.walk()) & set(program.walk())
    first, second = copy.body.ops
    assert first.operands == second.results
    assert all(len(op.result.users) == 1 for op in program.body.ops)


def test_a_long_chain_needs_no_recursion():
    program = pten.Program()
    builder = program.builder()
    value = builder.create("arith.constant", (), {"value": 1}).result
    for _ in range(20_000):
        value = builder.create("arith.xori", [value, value]).result
    copy = program.clone()
    copy.verify()
    assert pten.run(copy)[0].item() == 0


def test_the_builder_infers_types_and_inserts_before_the_terminator():
    program = pten.parse(CHAIN)
    block = ops_of(program, "arith.addi")[0].parent
    made = pten.Builder(block).create("arith.cmpi", block.arguments * 2, {"predicate": "slt"})
    assert made.result.type is IntegerType(1)
    assert made.next.name == "func.return"
    assert made.attrs["predicate"] == "slt"


def test_a_refused_op_leaves_no_trace():
    program = pten.parse(CHAIN)
    before = program.text()
    block = ops_of(program, "arith.addi")[0].parent
    x = block.arguments[0]
    with pytest.raises(pten.PtenError, match="operand #0 must be"):
        pten.Builder(block).create("arith.addf", [x, x])
    with pytest.raises(pten.PtenError, match="did you mean 'addi'"):
        pten.Builder(block).create("arith.addii", [x, x])
    assert program.text() == before
    assert len(x.uses) == 3


def test_the_builder_refuses_another_context():
    program, other = pten.Program(), pten.IrContext()
    foreign = pten.Program(context=other).builder().create("arith.constant", (), {"value": 1})
    with pytest.raises(pten.PtenError, match="another context"):
        program.builder().create("arith.addi", [foreign.result] * 2)
    with pytest.raises(pten.PtenError, match="another context"):
        program.builder().create("a.b", (), None, [FloatType("f32", context=other)])
    program.body.append(foreign)
    with pytest.raises(pten.PtenError, match="another context"):
        program.verify()
