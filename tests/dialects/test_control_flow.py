import numpy as np
import pytest

from pten_repl.execute.running import run
from pten_repl.ir.diagnostics import PtenError
from pten_repl.text.parsing import parse


def function_of_n(body, type_="index"):
    program = parse(f"""func.func @main(%n: {type_}) -> {type_} {{
      %0 = arith.constant 0 : {type_}
      %1 = arith.constant 1 : {type_}
      %2 = arith.constant 2 : {type_}
      {body}
      return %r : {type_}
    }}""")
    return lambda n, backend="numpy": run(program, [n], backend)[0].numpy().item()


SUM = """%r = scf.for %i = %0 to %n step {step} iter_args(%a = %0) -> (i8) : i8 {{
  %b = arith.addi %a, %i : i8
  scf.yield %b : i8
}}"""


def test_for_carries_values_and_wraps_round(backend):
    total = function_of_n(SUM.format(step="%2"), "i8")
    assert [total(n, backend) for n in (-3, 0, 7, 127)] == [0, 0, 12, 4032 % 256 - 256]


def test_for_may_compare_unsigned():
    total = function_of_n(SUM.format(step="%1").replace("scf.for", "scf.for unsigned"), "i8")
    assert total(-56) % 256 == sum(range(200)) % 256


def test_a_step_of_zero_is_an_error():
    with pytest.raises(PtenError, match="step must be positive"):
        function_of_n(SUM.format(step="%0"), "i8")(3)


def test_while_and_if_count_the_steps_of_collatz():
    steps = function_of_n("""
      %last, %r = scf.while (%x = %n, %k = %0) : (index, index) -> (index, index) {
        %more = arith.cmpi ne, %x, %1 : index
        scf.condition(%more) %x, %k : index, index
      } do {
      ^bb0(%x: index, %k: index):
        %rest = arith.remui %x, %2 : index
        %even = arith.cmpi eq, %rest, %0 : index
        %y = scf.if %even -> index {
          %half = arith.divui %x, %2 : index
          scf.yield %half : index
        } else {
          %3 = arith.constant 3 : index
          %triple = arith.muli %x, %3 : index
          %next = arith.addi %triple, %1 : index
          scf.yield %next : index
        }
        %l = arith.addi %k, %1 : index
        scf.yield %y, %l : index, index
      }""")
    assert [steps(n) for n in (1, 6, 27)] == [0, 8, 111]


def test_a_function_calls_itself_directly_and_as_a_value():
    factorial = function_of_n("""
      %r = scf.index_switch %n -> index
      case 0 { scf.yield %1 : index }
      case 1 {
        %self = func.constant @main : (index) -> index
        %one = func.call_indirect %self(%0) : (index) -> index
        scf.yield %one : index
      }
      default {
        %m = arith.subi %n, %1 : index
        %f = func.call @main(%m) : (index) -> index
        %p = arith.muli %n, %f : index
        scf.yield %p : index
      }""")
    assert factorial(10) == 3628800


def test_parallel_reduces_over_every_point():
    total = function_of_n("""
      scf.forall (%i, %j) in (%n, 2) {}
      %r = scf.parallel (%i, %j) = (%0, %1) to (%n, %n) step (%1, %2) init (%2) -> index {
        %p = scf.execute_region -> index {
          %q = arith.muli %i, %j : index
          scf.yield %q : index
        }
        scf.reduce(%p : index) {
        ^bb0(%a: index, %b: index):
          %s = arith.addi %a, %b : index
          scf.reduce.return %s : index
        }
      }""")
    assert total(5) == 2 + np.outer(range(5), range(1, 5, 2)).sum()


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("%r = scf.for %i = %0 to %n step %1 iter_args(%a = %0) -> index {}", "results of"),
        ("%c = arith.constant true %r = scf.if %c -> index { scf.yield %0 : index }", "else"),
        ("%r = func.call @main() : () -> index", r"@main takes \(index\)"),
        ("%r = func.call @mian(%n) : (index) -> index", "did you mean 'main'"),
        ("%r = scf.while : () -> index { scf.yield } do { scf.yield }", "scf.condition"),
    ],
)
def test_values_must_fit_where_they_flow(body, complaint):
    with pytest.raises(PtenError, match=complaint):
        function_of_n(body)
