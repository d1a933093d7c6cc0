import pytest

from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.locations import NameLoc
from pten_repl.paddle.addressing import find_value
from pten_repl.paddle.loading import load
from pten_repl.text.parsing import parse
from tests.paddle.recorded import MLP, MODELS, SPLIT


@pytest.mark.parametrize("address", [11, "11", "%11", "Linear_1", "/Linear_1/"])
def test_a_number_is_the_one_that_paddle_prints(address):
    found = find_value(load(MLP), address)
    assert (found.op.name, found.shape) == ("pd_op.add", (-1, 16))


def test_a_value_with_a_name_keeps_its_number():
    program = load(MLP)
    assert find_value(program, 6).value is find_value(program, "x").value


def test_a_variable_keeps_its_description():
    program = load(MODELS / "v2/sequence_lod")
    described = [find_value(program, name).desc for name in ("words", "fc_0.tmp_1", "fc_0.w_0")]
    assert [(d.name, d.shape, d.dtype, d.lod_level, d.persistable) for d in described] == [
        ("words", (-1, 1), "int64", 1, False),
        ("fc_0.tmp_1", (-1, 6), "float32", 1, False),
        ("fc_0.w_0", (8, 6), "float32", 0, True),
    ]


def test_a_legacy_layer_and_a_name_that_text_cannot_spell():
    program = load(SPLIT)
    assert find_value(program, "linear_1").name == "linear_1.tmp_1"
    last = program.body.last.operands[0]
    last.name = "save/scale@0"
    assert find_value(program, "save/scale@0").value is last
    assert find_value(program, "%save_scale_0").value is last


def test_a_variable_that_is_overwritten_means_its_last_value():
    program = load(MODELS / "v2/control_flow")
    assert find_value(program, "fill_constant_1.tmp_0").op.name == "pd_op.while"
    assert find_value(program, "%fill_constant_1.tmp_0").op.name == "pd_op.full"


def test_the_end_of_a_path_must_be_unique(context):
    program = load(MLP)
    for number, path in [(8, "/A/Linear/"), (9, "/A/ReLU/"), (11, "/B/Linear/")]:
        find_value(program, number).op.location = NameLoc.get(context, path)
    find_value(program, 7).op.location = NameLoc.get(context, "/A/Linear/")
    assert [find_value(program, layer).name for layer in ("A", "A/Linear")] == ["9", "8"]
    with pytest.raises(PtenError, match="2 layers are called 'Linear': /A/Linear/, /B/Linear/"):
        find_value(program, "Linear")


def test_the_entry_function_comes_first():
    function = "func.func @{}(%x: {}) {{ return }}\n"
    program = parse(function.format("main", "f32") + function.format("other", "i8"))
    assert find_value(program, "%x").dtype == "float32"


@pytest.mark.parametrize(
    ("address", "cause"),
    [("Lineer_1", "did you mean 'Linear_1'"), (99, "no value"), ("", "no value"), (1.5, "not a")],
)
def test_an_unknown_address(address, cause):
    with pytest.raises(PtenError, match=cause):
        find_value(load(MLP), address)


def test_a_value_of_another_program_is_refused():
    with pytest.raises(PtenError, match="no value of this program"):
        find_value(load(MLP), find_value(load(MLP), 9))
