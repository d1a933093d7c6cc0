import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

import pten_repl as pten

LENET = Path(__file__).parents[2] / "notebooks" / "models" / "lenet"
DIAMOND = """func.func @main(%x: f32) -> f32 {
  %a = arith.negf %x : f32
  %b = arith.mulf %a, %a : f32
  %c = arith.addf %b, %x : f32
  return %c : f32
}"""


def texts(svg):
    return [
        each.text for each in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
    ]


def edges(view):
    titles = {node.id: node.title for node in view.nodes}
    return {(titles[a], titles[b]) for a, b in re.findall(r"(n\d+) -> (n\d+)", view.dot())}


def test_edges_are_the_uses():
    assert edges(pten.graph(pten.parse(DIAMOND))) == {
        ("%x", "arith.negf"),
        ("arith.negf", "arith.mulf"),
        ("arith.mulf", "arith.addf"),
        ("%x", "arith.addf"),
        ("arith.addf", "func.return"),
    }


def test_a_terminal_gets_lanes():
    assert repr(pten.show(pten.graph(pten.parse(DIAMOND)))).split("\n")[2:] == [
        "○     %x: f32",
        "├─●   %a: f32 = arith.negf(%x)",
        "│ ●   %b: f32 = arith.mulf(%a, %a)",
        "●─╯   %c: f32 = arith.addf(%b, %x)",
        "●     func.return(%c)",
    ]


def test_weights_and_constants_are_folded_into_their_ops():
    drawn = texts(pten.graph(pten.load(LENET)).svg())
    assert drawn.count("pd_op.conv2d") == 2
    assert "conv2d_1.w_0: f32[16, 6, 5, 5]" in drawn
    assert "kernel_size = [2, 2]" in drawn
    assert "builtin.parameter" not in drawn


def test_a_read_follows_the_write_before_it():
    sitting = pten.Sitting()
    a = sitting.op("pten_dt.create_uninit_tensor.f32", (), {"shape": [1]}).results[0]
    sitting.op("pten_dt.fill_tensor.f32", [a], {"value": [1]})
    sitting.op("pten_dt.print_tensor", [a])
    assert ("pten_dt.fill_tensor.f32", "pten_dt.print_tensor") in edges(pten.graph(a))


@pytest.mark.parametrize(
    "name", ["<b>&amp;</b>", "[red]x[/]", r"a\\Nb\\", r"\22];}", r"\1B[2J", "张量", "$x$"]
)
def test_names_stay_text(name):
    program = pten.parse(f'%0 = "x.{name}"() {{a = "{name}"}} : () -> f32')
    shown = program.body.first.name.replace("\x1b", r"\x1b")
    assert shown in texts(pten.graph(program).svg())
    assert shown in repr(pten.show(pten.graph(program)))
    for view in (program, pten.graph(program), pten.storage(program)):
        bundle = view._repr_mimebundle_()
        assert "<b>" not in bundle["text/html"]
        assert "\x1b" not in bundle["text/plain"]


def test_a_large_program_is_elided_visibly():
    lines = [f'%{n + 1} = "x.step"(%{n}, %0) : (f32, f32) -> f32' for n in range(3000)]
    program = pten.parse("\n".join(['%0 = "x.start"() : () -> f32', *lines]))
    assert "… 2,951 more ops" in texts(pten.graph(program, limit=50).svg())
    assert "lines left out" in program._repr_mimebundle_()["text/html"]


def test_blocks_past_the_limit_are_counted_and_not_drawn():
    blocks = "".join(f'^b{n}: "a.br"()[^b{n + 1}] : () -> ()\n' for n in range(50))
    view = pten.graph(
        pten.parse(f'"a.f"() ({{ {blocks} ^b50: "a.r"() : () -> () }}) : () -> ()'), 5
    )
    assert (view.dot().count("subgraph"), view.flow.left_out) == (4, 47)


def test_an_unverified_program_is_drawn():
    assert len(pten.graph(pten.parse('"arith.addf"() : () -> f32', verify=False)).nodes) == 1
