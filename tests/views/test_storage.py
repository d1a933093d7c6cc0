import gc

import pytest

import pten_repl as pten
from pten_repl.ir.types import IndexType, TensorType

TEXT = """func.func @f(%x: tensor<2xf32>) {
  %a = "x.a"(%x) {k = 7 : i8} : (tensor<2xf32>) -> tensor<2xf32>
  %b = "x.b"(%a) {k = 7 : i8} : (tensor<2xf32>) -> tensor<3xf32>
  return
}"""


def row(name):
    (found,) = [each for each in pten.storage().rows if each.name == name]
    return found


def test_the_overview_counts_instances_requests_and_savings():
    f32 = pten.parse_type("f32")
    held = [TensorType((n % 2,), f32) for n in range(10)]
    tensors = row("TensorType")
    assert (tensors.type_id, tensors.parametric) == (TensorType.type_id.number, True)
    assert (tensors.live, tensors.requests) == (2, 10)
    assert tensors.saved == sum(4 * each.bytes for each in tensors.instances) > 0
    assert (row("IndexType").parametric, row("IndexType").live) == (False, 1)
    del held, tensors
    gc.collect()
    assert (row("TensorType").live, row("TensorType").requests) == (0, 10)


def test_looking_changes_no_count():
    program = pten.parse(TEXT)
    before = [(each.name, each.live, each.requests) for each in pten.storage().rows]
    repr(pten.show(pten.storage()))
    assert [(each.name, each.live, each.requests) for each in pten.storage().rows] == before
    assert program.context is pten.current_context()


def test_one_type_leads_to_its_dialect_and_lists_its_users(context):
    program = pten.parse(TEXT)
    detail = pten.storage("tensor<2xf32>")
    assert detail.storage is detail.handle.storage
    assert (detail.abstract.cls, detail.dialect) == (TensorType, context.dialect("builtin"))
    assert [user.role for user in detail.users] == ["type of %x", "type of %a", "its inputs"]
    assert detail.users[0].program is program
    bundle = detail._repr_mimebundle_()
    assert "shape = (2), element_type = f32" in bundle["text/plain"]
    assert "data:image/svg+xml" in bundle["text/html"]


def test_an_attribute_lists_the_ops_that_hold_it():
    program = pten.parse(TEXT)
    assert [user.op.name for user in pten.storage("7 : i8").users] == ["x.a", "x.b"]
    shared = {str(each.handle): each.uses for each in pten.storage(program).instances}
    assert (shared["7 : i8"], shared["tensor<2xf32>"], shared["tensor<3xf32>"]) == (2, 2, 1)


def test_other_subjects():
    assert [each.name for each in pten.storage(IndexType).rows] == ["IndexType"]
    assert {each.dialect for each in pten.storage("infrt").rows} == {"infrt"}
    with pytest.raises(pten.PtenError, match="no uniqued storage"):
        pten.storage(pten.tensor([1]))
