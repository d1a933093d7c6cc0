"""ProgramDescs that are written here, for what the recorded ones do not hold."""

import numpy as np
import pytest

from pten_repl.execute.running import run
from pten_repl.ir.diagnostics import PtenError
from pten_repl.paddle.addressing import find_value
from pten_repl.paddle.cutting import cut
from pten_repl.paddle.legacy.program_desc import message_class
from pten_repl.paddle.loading import load
from pten_repl.paddle.summary import summary

X = np.array([[1, -2, 3], [-4, 5, 6]], np.float32)
FIELDS = {int: (0, "int"), float: (1, "float"), bool: (6, "bool")}


def op(type_, inputs, outputs, **attrs):
    return type_, inputs, outputs, attrs


def fill(name, value, dtype=5):
    return op("fill_constant", {}, {"Out": name}, shape=[1], value=float(value), dtype=dtype)


def binary(type_, x, y, out):
    return op(type_, {"X": x, "Y": y}, {"Out": out})


@pytest.fixture
def written(tmp_path):
    """Load a program from `x`, float32[-1, 3], to `y`. Each argument is a block's ops."""

    def write(top, *inner, version=2_006_002, y=(-1, 3)):
        feed, fetch = op("feed", {}, {"Out": "x"}), op("fetch", {"X": "y"}, {})
        proto = message_class()(version={"version": version})
        for ops in ([feed, *top, fetch], *inner):
            block = proto.blocks.add()
            for each in ops:
                add_op(block, *each)
        for name, dims in {"x": (-1, 3), "y": y}.items():
            described = {"kind": 7, "dense": {"tensor": {"data_type": 5, "dims": dims}}}
            proto.blocks[0].vars.add(name=name.encode(), type=described)
        (tmp_path / "a.pdmodel").write_bytes(proto.SerializeToString())
        return load(tmp_path / "a.pdmodel")

    return write


def add_op(block, type_, inputs, outputs, attrs):
    made = block.ops.add(type=type_.encode())
    for slots, given in ((made.inputs, inputs), (made.outputs, outputs)):
        for slot, names in given.items():
            slots.add(name=slot.encode(), variables=names.encode().split())
    for name, value in attrs.items():
        code, field = FIELDS.get(type(value), (3, "ints"))
        if name == "op_callstack":
            code, field, value = 5, "strings", [line.encode() for line in value]
        made.attrs.add(name=name.encode(), type=code, **{field: value})


def test_an_op_may_overwrite_its_operand(written):
    program = written(
        [op("relu", {"X": "x"}, {"Out": "y"}), binary("elementwise_mul", "y", "x", "y")]
    )
    np.testing.assert_array_equal(run(program, [X])[0], np.maximum(X, 0) * X)


def test_an_axis_lines_operands_up_from_the_front(written):
    total = op("reduce_sum", {"X": "x"}, {"Out": "s"}, dim=[1])
    program = written([total, op("elementwise_sub", {"X": "x", "Y": "s"}, {"Out": "y"}, axis=0)])
    np.testing.assert_array_equal(run(program, [X])[0], X - X.sum(1)[:, None])


@pytest.mark.parametrize(("version", "shape"), [(2_003_002, (1,)), (2_006_002, ())])
def test_before_2_5_a_scalar_is_a_vector(written, version, shape):
    program = written([op("mean", {"X": "x"}, {"Out": "y"})], version=version, y=shape)
    assert run(program, [X])[0].shape == shape


@pytest.mark.parametrize(
    ("legacy", "attrs", "expected"),
    [
        ("swish", {"beta": 2.0}, X / (1 + np.exp(-2 * X))),
        ("relu6", {"threshold": 4.0}, X.clip(0, 4)),
        ("hard_swish", {"threshold": 5.0, "scale": 2.0, "offset": 1.0}, X * (X + 1).clip(0, 5) / 2),
    ],
)
def test_attributes_that_paddle_3_dropped_are_honoured(written, legacy, attrs, expected):
    program = written([op(legacy, {"X": "x"}, {"Out": "y"}, **attrs)])
    np.testing.assert_allclose(run(program, [X])[0], expected, rtol=1e-6)


@pytest.mark.parametrize(
    ("inputs", "type_", "reason"),
    [({"X": "x"}, "my_op", "it is not defined"), ({"X": "x", "Extra": "x"}, "tanh", "input Extra")],
)
def test_what_cannot_be_translated_is_opaque_and_can_be_cut_away(written, inputs, type_, reason):
    program = written([op(type_, inputs, {"Out": "y"}), op("abs", {"X": "y"}, {"Out": "y"})])
    (obstacle,) = summary(program).cannot_run
    assert obstacle.name == f"pd_legacy.{type_}"
    assert reason in obstacle.reason
    with pytest.raises(PtenError, match=type_):
        run(program, [X])
    np.testing.assert_array_equal(run(cut(program, "%y"), [X])[0], abs(X))


def test_ops_of_paddle_1_that_no_later_paddle_runs(written):
    image = op("reshape", {"X": "x"}, {"Out": "i"}, shape=[1, 1, 2, 3])
    program = written([image, op("pad2d", {"X": "i"}, {"Out": "y"}, paddings=[0, 1, 2, 3])])
    np.testing.assert_array_equal(run(program, [X])[0][0, 0], np.pad(X, [(0, 1), (2, 3)]))
    ids = op("arg_max", {"X": "x"}, {"Out": "i"}, axis=1, keepdims=True)
    program = written([ids, op("one_hot", {"X": "i"}, {"Out": "y"}, depth=4)])
    np.testing.assert_array_equal(run(program, [X])[0], np.eye(4)[X.argmax(1)])


def test_the_location_is_the_users_innermost_frame(written):
    stack = [
        '  File "export.py", line 9, in <module>',
        '  File "/src/net.py", line 31, in forward',
        "    x = F.relu(x)",
        '  File "/env/site-packages/paddle/base/framework.py", line 3615, in append_op',
    ]
    program = written([op("relu", {"X": "x"}, {"Out": "y"}, op_callstack=stack)])
    location = find_value(program, "y").op.location
    assert (location.brief(), location.caller.brief()) == ("/src/net.py:31", "export.py:9")


@pytest.mark.parametrize(("sign", "factor"), [(1, 2), (-1, 1)])
def test_a_lone_conditional_block_keeps_the_old_value_otherwise(written, sign, factor):
    top = [
        op("assign", {"X": "x"}, {"Out": "y"}),
        op("mean", {"X": "x"}, {"Out": "m"}),
        fill("zero", 0),
        binary("greater_than", "m", "zero", "c"),
        op("conditional_block", {"Cond": "c"}, {}, sub_block=1, is_scalar_condition=True),
    ]
    program = written(top, [binary("elementwise_add", "y", "y", "y")])
    np.testing.assert_array_equal(run(program, [sign * X])[0], sign * X * factor)


def loop(count, block, name="c"):
    test = binary("less_than", f"{name}i", f"{name}n", name)
    before = [fill(f"{name}i", 0), fill(f"{name}n", count), test]
    step = [op("increment", {"X": f"{name}i"}, {"Out": f"{name}i"}, step=1.0), test]
    return [*before, op("while", {"Condition": name}, {}, sub_block=block)], step


def test_a_variable_may_grow_in_a_loop(written):
    top, step = loop(3, 1)
    grow = op("concat", {"X": "y x"}, {"Out": "y"}, axis=1)
    program = written([op("assign", {"X": "x"}, {"Out": "y"}), *top], [grow, *step])
    program.verify()
    np.testing.assert_array_equal(run(program, [X])[0], np.tile(X, 4))


def test_a_total_may_start_as_one_number(written):
    top, step = loop(3, 1)
    program = written([fill("y", 0), *top], [binary("elementwise_add", "y", "x", "y"), *step])
    np.testing.assert_array_equal(run(program, [X])[0], 3 * X)


def test_a_variable_may_lose_a_dim_in_a_loop(written):
    top, step = loop(2, 1)
    shrink = op("reduce_sum", {"X": "y"}, {"Out": "y"}, dim=[0])
    program = written([op("assign", {"X": "x"}, {"Out": "y"}), *top], [shrink, *step])
    assert run(program, [X])[0].tolist() == X.sum()


def test_nested_loops_are_not_translated_exponentially_often(written):
    loops = [loop(1, depth + 1, f"c{depth}") for depth in range(25)]
    inner = [ops for ops, _ in loops[1:]] + [[binary("elementwise_add", "y", "x", "y")]]
    bodies = [ops + step for ops, (_, step) in zip(inner, loops, strict=True)]
    program = written([fill("y", 0), *loops[0][0]], *bodies)
    np.testing.assert_array_equal(run(program, [X])[0], X)


@pytest.mark.parametrize("block", [0, 7, -1])
def test_a_block_that_is_missing_or_holds_itself_is_refused(written, block):
    with pytest.raises(PtenError, match=rf"a\.pdmodel: error: an op has block {block}"):
        written(loop(1, block)[0])


def test_a_variable_that_is_never_set_is_named(written):
    with pytest.raises(PtenError, match="'relu' reads 'z' before anything sets it"):
        written([op("relu", {"X": "z"}, {"Out": "y"})])


def test_a_py_layer_is_its_forward_block(written):
    layer = op("pylayer", {"Input": "x"}, {"Out": "y"}, blocks=[1])
    program = written([layer], [op("tanh", {"X": "x"}, {"Out": "y"})])
    np.testing.assert_allclose(run(program, [X])[0], np.tanh(X))
    assert not summary(written([op("pylayer", {}, {"Out": "y"}, blocks=[0])])).can_run


def test_quantizing_takes_its_range_from_the_bit_length(written):
    given, attrs = {"Scale": "s", "ZeroPoint": "z"}, {"quant_axis": -1, "bit_length": 3}
    there = op("quantize_linear", given | {"X": "x"}, {"Y": "q"}, **attrs)
    back = op("dequantize_linear", given | {"X": "q"}, {"Y": "y"}, **attrs)
    (out,) = run(written([fill("s", 1.5), fill("z", 0), there, back]), [X])
    np.testing.assert_allclose(out, X.clip(-2, 1.5))
