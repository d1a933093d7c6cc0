"""The ops that run only in a program: inputs, weights, branches, loops and tensor arrays."""

import numpy as np
import pytest

from pten_repl.execute.running import run
from pten_repl.ir.diagnostics import PtenError
from pten_repl.text.parsing import parse

F, I, B = "tensor<?xf32>", "tensor<1xi64>", "tensor<1xi1>"  # noqa: E741
ARRAY = f"!pd_op.tensor_array<{F}>"
START = f"""
%x = "pd_op.data"() <{{name = "x", shape = [-1], dtype = "float32"}}> : () -> {F}
%n = "pd_op.feed"() <{{name = "n", col = 1}}> : () -> {I}
%zero = "pd_op.full_int_array"() <{{value = [0]}}> : () -> {I}
%some = "pd_op.less_than"(%zero, %n) : ({I}, {I}) -> {B}
"""
POWERS = f"""
%array = "pd_op.create_array"() : () -> {ARRAY}
%out:2 = "pd_op.while"(%some, %zero, %x) ({{
^bb0(%i: {I}, %y: {F}):
  %same = "pd_op.array_write_"(%array, %y, %i) : ({ARRAY}, {F}, {I}) -> {ARRAY}
  %j = "pd_op.array_length"(%array) : ({ARRAY}) -> {I}
  %z = "pd_op.multiply"(%y, %x) : ({F}, {F}) -> {F}
  %more = "pd_op.less_than"(%j, %n) : ({I}, {I}) -> {B}
  "cf.yield"(%more, %j, %z) : ({B}, {I}, {F}) -> ()
}}) : ({B}, {I}, {F}) -> ({I}, {F})
"""


def result(body, n, value="%y", type_=F, weights=None):
    program = parse(f'{START}{body}\n%f = "pd_op.fetch"({value}) : ({type_}) -> {type_}')
    program.weights = weights or {}
    return run(program, {"x": [1, 2], "n": [n]})[0].tolist()


@pytest.mark.parametrize(("n", "want"), [(1, [10, 20]), (0, [1, 2])])
def test_if(n, want):
    body = f"""
    %w = "builtin.parameter"() <{{parameter_name = "w"}}> : () -> {F}
    %y = "pd_op.if"(%some) ({{
      %scaled = "pd_op.multiply"(%x, %w) : ({F}, {F}) -> {F}
      "cf.yield"(%scaled) : ({F}) -> ()
    }}, {{
      "cf.yield"(%x) : ({F}) -> ()
    }}) : ({B}) -> {F}"""
    assert result(body, n, weights={"w": np.float32([10])}) == want


def test_a_branch_must_yield_the_results():
    with pytest.raises(PtenError, match="must yield 1 value, not 0"):
        result(f'%y = "pd_op.if"(%some) ({{}}, {{}}) : ({B}) -> {F}', 1)


@pytest.mark.parametrize(("n", "want"), [(0, [1, 2]), (3, [1, 16])])
def test_while(n, want):
    assert result(POWERS, n, "%out#1") == want


def test_an_array_keeps_what_a_loop_wrote():
    matrix = "tensor<?x?xf32>"
    joined = f"""
    %rest, %last = "pd_op.array_pop"(%array) : ({ARRAY}) -> ({ARRAY}, {F})
    %y, %sizes = "pd_op.array_to_tensor"(%array) <{{use_stack = true}}>
        : ({ARRAY}) -> ({matrix}, tensor<?xi32>)"""
    assert result(POWERS + joined, 3, "%y", matrix) == [[1, 2], [1, 4]]
    assert result(POWERS + joined, 3, "%last") == [1, 8]


def test_a_copy_of_an_array_is_its_own():
    body = f"""
    %copy = "pd_op.assign_array"(%array) : ({ARRAY}) -> {ARRAY}
    %rest, %last = "pd_op.array_pop"(%copy) <{{index = 0}}> : ({ARRAY}) -> ({ARRAY}, {F})
    %head = "pd_op.slice_array"(%array, %zero, %n) : ({ARRAY}, {I}, {I}) -> {ARRAY}
    %y = "pd_op.slice_array_dense"(%head, %zero) : ({ARRAY}, {I}) -> {F}"""
    assert result(POWERS + body, 2) == [1, 2]


def test_reading_past_an_array():
    read = f'%y = "pd_op.array_read"(%array, %n) : ({ARRAY}, {I}) -> {F}'
    with pytest.raises(PtenError, match="index 2 is out of range for an array of 2"):
        result(POWERS + read, 2)


def test_tuples_and_select_input():
    pair = f"tuple<{F}, {F}>"
    body = f"""
    %square = "pd_op.square"(%x) : ({F}) -> {F}
    %pair = "builtin.combine"(%x, %square) : ({F}, {F}) -> {pair}
    %second = "builtin.slice"(%pair) <{{index = 1}}> : ({pair}) -> {F}
    %y = "pd_op.select_input"(%n, %x, %second) : ({I}, {F}, {F}) -> {F}"""
    assert [result(body, n) for n in (0, 1)] == [[1, 2], [1, 4]]
    with pytest.raises(PtenError, match="no input 2 among 2"):
        result(body, 2)


def test_assert_and_print(capsys):
    body = f"""
    %data = "builtin.combine"(%x) : ({F}) -> tuple<{F}>
    "pd_op.assert"(%some, %data) : ({B}, tuple<{F}>) -> ()
    %y = "pd_op.print"(%x) <{{message = "seen", summarize = 1}}> : ({F}) -> {F}"""
    assert result(body, 1) == [1, 2]
    assert capsys.readouterr().out == "seen name=x type=float32 shape=[2] layout=NCHW [1.0]\n"
    with pytest.raises(PtenError, match=r"does not hold; its data is \[\[1.0, 2.0\]\]"):
        result(body, 0)


def test_mlirs_branches_stay_opaque():
    program = parse(
        '"a.b"() ({ "cf.br"()[^next] : () -> ()\n^next: "a.c"() : () -> () }) : () -> ()'
    )
    assert next(op for op in program.walk() if op.name == "cf.br").definition.opaque
