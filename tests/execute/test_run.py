import gc
import weakref

import numpy as np
import pytest

import pten_repl as pten

UNARY = """
include "mlir/IR/OpBase.td"
def T : Dialect { let name = "t"; }
foreach name = ["f", "g", "h"] in def Op_#name : Op<T, name, [SameOperandsAndResultType]> {
  let arguments = (ins AnyTensor:$x);
  let results = (outs AnyTensor:$y);
  let assemblyFormat = "$x attr-dict `:` type($x)";
}"""


@pytest.fixture(autouse=True)
def dialect(context):
    return pten.declare(UNARY)


def chain(*names, type_="tensor<?xf32>"):
    ops = "".join(f"  %v{n + 1} = t.{name} %v{n} : {type_}\n" for n, name in enumerate(names))
    return pten.parse(
        f"func.func @f(%v0: {type_}) -> {type_} {{\n{ops}  return %v{len(names)} : {type_}\n}}"
    )


def test_inputs_by_name_by_position_or_alone(backend):
    pten.kernel("t.f")(lambda xp, x: x + 1)
    x = np.arange(2.0)
    for inputs in ({"v0": x}, {"%v0": [0, 1]}, {"arg0": x}, [x], x, pten.tensor(x)):
        (out,) = pten.run(chain("f"), inputs, backend)
        assert (out.numpy().tolist(), out.dtype, out.backend.name) == ([1, 2], "float32", backend)


@pytest.mark.parametrize(
    ("type_", "inputs", "message"),
    [
        ("tensor<2xf32>", None, "no value was given for 'v0'"),
        ("tensor<2xf32>", {"v00": [1, 2]}, "did you mean 'v0'"),
        ("tensor<2xf32>", [[1, 2], [3, 4]], "2 inputs for 1"),
        ("tensor<2xf32>", [[1, 2, 3]], r"must be tensor<2xf32>, but got int64\[3\]"),
        ("tensor<2xf32>", [[1e300, 0]], "do not fit"),
        ("tensor<2xf32>", [[1j, 0]], "do not fit"),
        ("tensor<2xi32>", [[1.5, 0]], "do not fit"),
        ("tensor<2xui8>", [[-1, 0]], "do not fit"),
        ("tensor<2xf32>", ["ab"], "input 'v0'"),
    ],
)
def test_bad_inputs_are_named(type_, inputs, message, backend):
    with pytest.raises(pten.PtenError, match=message):
        pten.run(chain(type_=type_), inputs, backend)


def test_all_ops_without_kernels_are_named_before_any_runs():
    ran = []
    pten.kernel("t.f")(lambda xp, x: ran.append(x) or x)
    with pytest.raises(pten.PtenError, match=r"no kernel for t\.g \(×2\), t\.h"):
        pten.run(chain("f", "g", "h", "g"), [[1]])
    assert not ran


@pytest.mark.parametrize(
    ("kernel", "message"),
    [
        (
            lambda xp, x: x.astype("float64"),
            r"declared 'tensor<2xf32>', but its kernel gave float64\[2\]",
        ),
        (lambda xp, x: x[:1], r"kernel gave float32\[1\]"),
        (lambda xp, x: None, "kernel gave None"),
        (lambda xp, x: 1 / 0, r"ZeroDivisionError(.|\n)*x: float32\[2\](.|\n)*test_run\.py:\d+"),
    ],
)
def test_a_bad_kernel_is_reported_at_its_op(kernel, message, backend):
    pten.kernel("t.f")(kernel)
    with pytest.raises(pten.PtenError, match=message) as caught:
        pten.run(chain("f", type_="tensor<2xf32>"), [[1, 2]], backend)
    assert caught.value.at.line == 2


def test_a_run_cannot_change_its_inputs_and_outputs_are_the_callers():
    x = np.ones(2, "float32")
    pten.kernel("t.f")(lambda xp, x: xp.add(x, 1, out=x))
    with pytest.raises(pten.PtenError, match="writes="):
        pten.run(chain("f"), [x])
    pten.kernel("t.f", writes="x")(lambda xp, x: xp.add(x, 1, out=x))
    assert pten.run(chain("f", "f"), [x])[0].numpy().tolist() == [3, 3]
    pten.run(chain(), [x])[0].array[...] = 5
    assert x.tolist() == [1, 1]


def test_the_narrowest_kernel_wins(backend):
    pten.kernel("t.f", backend=backend, dtype="float64")(lambda xp, x: x + 3)
    pten.kernel("t.f", dtype="float64")(lambda xp, x: x + 2)
    pten.kernel("t.f", backend="cupy" if backend == "numpy" else "numpy")(lambda xp, x: x + 9)
    with pytest.raises(pten.PtenError, match=rf"no kernel for \({backend}, NCHW, float32\)"):
        pten.run(chain("f"), [[0]], backend)
    pten.kernel("t.f")(lambda xp, x: x + 1)
    assert pten.run(chain("f"), [[0]], backend)[0].item() == 1
    assert pten.run(chain("f", type_="tensor<?xf64>"), [[0]], backend)[0].item() == 3


def test_a_format_that_a_kernel_does_not_take_is_reordered(backend):
    shapes = []
    pten.kernel("t.f", layout="nChw8c")(lambda xp, x: shapes.append(x.shape) or x * 2)
    pten.kernel("t.g")(lambda xp, x: shapes.append(x.shape) or x + 1)
    x = np.arange(60, dtype="float32").reshape(1, 10, 2, 3)
    outputs = pten.run(chain("f", "f", "g", type_="tensor<1x10x2x3xf32>"), [x], backend)
    np.testing.assert_array_equal(outputs[0].numpy(), x * 4 + 1)
    assert shapes == [(1, 2, 2, 3, 8), (1, 2, 2, 3, 8), x.shape]
    moves = [(each.op.name, each.source, each.target) for each in outputs.reorders]
    assert moves == [("t.f", "NCHW", "nChw8c"), ("t.g", "nChw8c", "NCHW")]
    assert "nChw8c" in repr(pten.show(outputs))


def test_values_are_freed_after_their_last_use():
    made, alive = [], []

    @pten.kernel("t.f")
    def _(xp, x):
        alive.append(sum(ref() is not None for ref in made))
        made.append(weakref.ref(y := x + 1))
        return y

    pten.run(chain(*"ffffff"), [[0]])
    assert max(alive) == 1


def test_the_entry_is_main_or_the_only_function_or_the_top_level():
    def function(name, value):
        body = f"%c = arith.constant {value} : i32\n return %c : i32"
        return f"func.func @{name}() -> i32 {{ {body} }}\n"

    def result(text, **options):
        return pten.run(pten.parse(text), **options)[0].item()

    assert result(function("a", 1) + function("main", 2)) == 2
    assert result(function("a", 1)) == 1
    assert result("%c = arith.constant 3 : i32") == 3
    assert result(function("a", 1) + function("b", 4), function="b") == 4
    with pytest.raises(pten.PtenError, match="choose among @a, @b"):
        result(function("a", 1) + function("b", 4))


def test_endless_recursion_is_an_error():
    program = pten.parse("func.func @main() { func.call @main() : () -> ()\n return }")
    with pytest.raises(pten.PtenError, match="more than 256 calls"):
        pten.run(program)


def test_a_result_keeps_the_layout_and_the_lod_of_its_operand():
    x = pten.tensor(np.ones((3, 2, 2, 1), "float32"), lod=[[0, 1, 3]], layout="NHWC")
    pten.kernel("t.f")(lambda xp, x: x + 1)
    for out in (x + 1, pten.run(chain("f", type_="tensor<*xf32>"), [x])[0]):
        assert (out.layout, out.lod) == ("NHWC", ((0, 1, 3),))


def test_a_lone_input_may_be_a_plain_list_and_none_may_be_given_twice():
    pten.kernel("t.f")(lambda xp, x: x + 1)
    assert pten.run(chain("f"), [1, 2])[0].tolist() == [2, 3]
    with pytest.raises(pten.PtenError, match="given twice"):
        pten.run(chain("f"), {"v0": [1], "arg0": [2]})


def test_a_kernel_cannot_change_an_inner_value_unannounced():
    pten.kernel("t.f")(lambda xp, x: x + 1)
    pten.kernel("t.g")(lambda xp, x: xp.negative(x, out=x))
    with pytest.raises(pten.PtenError, match=r"(?s)read-only.*writes="):
        pten.run(chain("f", "g"), [[1]])


def test_an_array_that_a_kernel_keeps_is_not_written_to():
    kept = np.zeros(2, "float32")
    pten.kernel("t.f")(lambda xp, x: kept)
    pten.kernel("t.g", writes="x")(lambda xp, x: xp.add(x, 1, out=x))
    assert pten.run(chain("f", "g"), [[5, 5]])[0].tolist() == [1, 1]
    assert kept.tolist() == [0, 0]


def test_a_bare_list_of_ops_yields_every_unused_result():
    text = "%a = arith.constant 200 : i8\n%sum, %carry = arith.addui_extended %a, %a : i8, i1"
    assert [out.item() for out in pten.run(pten.parse(text))] == [-112, True]


def test_an_op_that_was_read_before_it_was_declared_asks_to_be_read_again():
    early = pten.parse('"late.op"() : () -> ()')
    pten.declare('def L : Dialect { let name = "late"; } def O : Op<L, "op">;')
    with pytest.raises(pten.PtenError, match="read the program again"):
        pten.run(early)


def test_a_clone_has_its_own_weights():
    program = pten.Program(weights={"w": np.ones(1)})
    program.clone().weights["w"] = np.zeros(1)
    assert program.weights["w"].tolist() == [1]


def test_a_second_run_sees_every_kind_of_edit():
    program = pten.parse("""
        %a = arith.constant 2 : i32
        %b = arith.constant 3 : i32
        %c = arith.muli %a, %b : i32
        infrt.return %c : i32""")
    a, b, product, _ = program.body.ops
    results = [pten.run(program)[0].item()]
    a.attributes = b.attributes
    results.append(pten.run(program)[0].item())
    five = pten.Builder(product).create("arith.constant", (), {"value": np.int32(5)})
    product.set_operands([five.result, b.result])
    results.append(pten.run(program)[0].item())
    pten.kernel("arith.muli")(lambda xp, x, y, **flags: x - y)
    assert [*results, pten.run(program)[0].item()] == [6, 9, 15, 2]
    product.result.type = pten.parse_type("i64")
    with pytest.raises(pten.PtenError, match="declared 'i64'"):
        pten.run(program)
    held = weakref.ref(program)
    del program
    gc.collect()
    assert held() is None


def test_a_misspelt_op_of_an_open_dialect_gets_a_suggestion_when_it_is_run():
    with pytest.raises(pten.PtenError, match="did you mean 'full'"):
        pten.run(pten.parse('%0 = "pd_op.fulll"() : () -> tensor<f32>'))
