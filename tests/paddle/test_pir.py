import json

import numpy as np
import pytest

from pten_repl.execute.running import run
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.source import Source
from pten_repl.paddle.loading import load, looks_like_pir, read_pir_text
from pten_repl.paddle.saving import save
from tests.paddle.recorded import MLP, MODELS, assert_matches

FLOW = MODELS / "v3/control_flow"
FLOW_TEXT = (FLOW / "model.pir.txt").read_text()
VECTOR = "tensor<2xf32>"
DATA = f'(%0) = "pd_op.data" () {{dtype:float32,name:"x",shape:[2]}} : () -> {VECTOR}\n'


def pasted(text):
    assert looks_like_pir(text)
    return read_pir_text(Source(text, "paste"))


def top_ops(path):
    return json.loads(path.read_text())["program"]["regions"][0]["blocks"][0]["ops"]


def test_the_text_is_the_same_program_as_the_json():
    program = load(FLOW / "model.pir.txt")
    program.verify()
    assert_matches(program, FLOW)
    for ours, theirs in zip(program.walk(), load(FLOW).walk(), strict=True):
        assert ours.name == theirs.name
        assert ours.attrs.keys() == theirs.attrs.keys() or ours.name == "pd_op.while"
        assert [(v.name, v.type) for v in ours.results] == [
            (v.name, v.type) for v in theirs.results
        ]


def test_the_lines_of_a_log_around_it_are_skipped():
    prefix = "I0102 15:08:16.619508 16434 pass.cc:212] "
    log = "".join(f"{prefix}{line}\r\n" for line in FLOW_TEXT.splitlines())
    banner = "===---===\n  IRPrinting on builtin.module before dce pass\n===---===\n"
    assert pasted(f"{banner}{log}done {{ok}}\n").text() == pasted(FLOW_TEXT).text()


def test_the_spelling_of_paddle_3_betas():
    old = (
        '(%0) = "pd_op.full" [id:7] () {dtype:(pd_op.DataType)float32,'
        "place:(pd_op.Place)Place(cpu),"
        "shape:(pd_op.IntArray)[2],value:(Double)1.5} : () -> builtin.tensor<2xf32>"
    )
    assert run(pasted(old))[0].tolist() == [1.5, 1.5]


def test_a_fragment_takes_what_it_lacks_as_inputs():
    program = pasted("\n".join(line for line in FLOW_TEXT.splitlines() if "(%32) =" in line))
    assert run(program, {"25": -np.ones((1, 8))})[0].tolist() == [[1.0] * 8]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (DATA.replace("xf32", "xf33"), r"paste:1:\d+: .*dtype 'f33'"),
        (DATA[:38], "paste each op whole"),
        (DATA + DATA, r"paste:2:8: error: %0 is defined twice"),
        ("\n".join(FLOW_TEXT.splitlines()[:12]), "paste:11:12: .* region of this op does not end"),
        (DATA.replace("[2]", "[" * 300), "nest at most 256"),
    ],
)
def test_bad_text_is_refused_at_its_place(text, cause):
    with pytest.raises(PtenError, match=cause):
        pasted(text)


def test_mlir_does_not_look_like_pir():
    assert not looks_like_pir(load(FLOW).text(generic=True))
    assert not looks_like_pir(f"// {DATA}module {{}}")


def test_a_later_use_sees_what_an_in_place_op_wrote_even_inside_a_loop():
    scale = f"{{bias:0,bias_after_scale:true}} : ({VECTOR}, tensor<1xf32>) -> {VECTOR}"
    program = pasted(f"""{DATA}
    (%1) = "pd_op.full" () {{dtype:float32,shape:[1],value:2}} : () -> tensor<1xf32>
    (%2) = "pd_op.full" () {{dtype:float32,shape:[1],value:0}} : () -> tensor<1xf32>
    (%3) = "pd_op.less_than" (%2, %1) {{}} : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xb>
    (%4) = "pd_op.while" (cond=%3, inputs=%2) {{
    ^%arg_0 {{}}
        () = "pd_op.if" (%3) {{}} ->  {{
            (%5) = "pd_op.scale_" (%0, %1) {scale}
        }} else {{
        }}
        (%6) = "pd_op.exp" (%arg_0) {{}} : (tensor<1xf32>) -> tensor<1xf32>
        (%7) = "pd_op.less_than" (%6, %1) {{}} : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xb>
        () = "cf.yield" (%7, %6) {{}} : (tensor<1xb>, tensor<1xf32>) ->
    }}
    (%8) = "pd_op.fetch" (%0) {{col:0,name:"y"}} : ({VECTOR}) -> {VECTOR}
    """)
    program.verify()
    assert run(program, [[1, 3]])[0].tolist() == [4, 12]


def test_an_unknown_op_is_saved_as_it_was_read(tmp_path):
    document = json.loads((MLP / "model.json").read_text())
    node = document["program"]["regions"][0]["blocks"][0]["ops"][9]
    node["#"] = "3.my_relu"
    node["I"].insert(0, {"%": 0})
    node["A"][:0] = [
        {"N": "a", "AT": {"#": "1.a_dtype", "D": "int8"}},
        {"N": "b", "AT": {"#": "1.a_intarray", "D": [1, -2]}},
        {"N": "c", "AT": {"#": "0.a_array", "D": [{"#": "0.a_i32", "D": 3}]}},
        {"N": "d", "AT": {"#": "0.a_f32", "VD": "-INF"}},
        {"N": "e", "AT": {"#": "0.a_c64", "D": [1.0, 2.0]}},
    ]
    (tmp_path / "a.json").write_text(json.dumps(document))
    save(load(tmp_path / "a.json"), tmp_path / "b.mlir")
    save(load(tmp_path / "b.mlir"), tmp_path / "c.json")
    assert top_ops(tmp_path / "c.json")[9] == node


def test_a_persistable_input_is_a_weight(tmp_path):
    save(load(MLP), tmp_path)
    document = json.loads((tmp_path / "model.json").read_text())
    ops = document["program"]["regions"][0]["blocks"][0]["ops"]
    name = {"N": "name", "AT": {"#": "0.a_str", "D": ops[0]["A"][3]}}
    flag = {"N": "persistable", "AT": {"#": "0.a_array", "D": [{"#": "0.a_bool", "D": True}]}}
    ops[0] = {"#": "1.data", "A": [name], "I": [], "O": [ops[0]["O"]], "OA": [flag]}
    (tmp_path / "model.json").write_text(json.dumps(document))
    assert_matches(load(tmp_path), MLP)


@pytest.mark.parametrize("folder", [MLP, FLOW, MODELS / "v3/oddities"])
def test_saving_keeps_paddles_marks_and_kinds(tmp_path, folder):
    def comparable(node):
        listed = [entry for entry in node["A"] + node["OA"] if isinstance(entry, dict)]
        by_name = {entry["N"]: entry["AT"] for entry in listed}
        return node["#"], by_name or (node["A"], node["OA"])

    save(load(folder), tmp_path)
    saved = [comparable(node) for node in top_ops(tmp_path / "model.json")]
    for name, attributes in map(comparable, top_ops(folder / "model.json")):
        assert (name, attributes) in saved


def test_a_list_of_integers_is_saved_as_one(tmp_path):
    """Paddle leaves the dtype of a Python list's array open, and refuses a wrong one."""
    line = '(%0) = "pd_op.create_array" () {dtype:Undefined} : () -> pd_op.tensor_array<i64>'
    count = '(%1) = "pd_op.array_length" (%0) {} : (pd_op.tensor_array<i64>) -> tensor<1xi64>'
    program = pasted(f"{line}\n{count}")
    assert str(program.body.last.result.type) == "tensor<1xi64>"
    save(program, tmp_path / "m")
    stated = {each["N"]: each["AT"]["D"] for each in top_ops(tmp_path / "m.json")[0]["A"]}
    assert stated == {"dtype": "int64"}


def test_json_may_come_as_text():
    text = (MLP / "model.json").read_text()
    assert looks_like_pir(text)
    assert pasted(text).text() == load(MLP).text()


def test_what_is_popped_from_a_list_may_have_any_rank():
    array, row = "pd_op.tensor_array<f32>", "tensor<2xf32>"
    program = pasted(f"""
      (%0) = "pd_op.create_array" () {{dtype:float32}} : () -> {array}
      (%1) = "pd_op.array_length" (%0) {{}} : ({array}) -> tensor<1xi64>
      (%2) = "pd_op.array_write_" (%0, %x, %1) {{}} : ({array}, {row}, tensor<1xi64>) -> {array}
      (%3, %4) = "pd_op.array_pop" (%0) {{index:0}} : ({array}) -> {array}, tensor<f32>
      (%5) = "pd_op.fetch" (%4) {{col:0,name:"y"}} : (tensor<f32>) -> tensor<f32>
    """)
    assert run(program, {"x": [1, 2]})[0].tolist() == [1, 2]


def test_a_loops_stand_in_is_saved_with_the_type_of_its_result(tmp_path):
    """Else Paddle's predictor and `jit.load` refuse the file."""
    row = "tensor<2xf32>"
    program = pasted(f"""
      (%0) = "pd_op.full" () {{dtype:float32,shape:[],value:0}} : () -> {row}
      (%1) = "pd_op.while" (cond=%go, inputs=%0) {{
      ^%arg_0
        (%2) = "pd_op.logical_not" (%go) {{}} : (tensor<b>) -> tensor<b>
        () = "cf.yield" (%2, %x) {{}} : (tensor<b>, {row}) ->
      }}
    """)
    save(program, tmp_path / "m")
    ops = top_ops(tmp_path / "m.json")
    types = {result["%"]: result["TT"] for op in ops for result in op["O"]}
    (loop,) = (op for op in ops if op["#"] == "1.while")
    assert types[loop["I"][1]["%"]] == loop["O"][0]["TT"]
    assert run(load(tmp_path / "m"), {"go": True, "x": [1, 2]})[0].tolist() == [1, 2]
