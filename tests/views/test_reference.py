import pytest

import pten_repl as pten
from pten_repl.ir.dialect import Declaration
from pten_repl.text.formats.checking import check_formats

DIALECT = """
include "mlir/IR/OpBase.td"
def D : Dialect { let name = "d"; }
def A : Op<D, "a", [Pure]> {
  let summary = "Do <it> [well]";
  let description = [{
    One paragraph
    on two lines.
  }];
  let arguments = (ins Variadic<F32>:$xs, Type<CPred<"mystery($_self)">, "odd">:$y,
                       DefaultValuedAttr<I64Attr, "3">:$n);
  let hasVerifier = 1;
}"""


def test_an_ops_page_has_all_of_its_definition_and_admits_what_is_unchecked():
    pten.declare(DIALECT)
    page = repr(pten.doc("d.a"))
    for part in ("Do <it> [well]", "One paragraph on two lines.", "variadic", "= 3", "Pure"):
        assert part in page
    assert "mystery($_self)" in page.partition("unchecked")[2]
    assert "def kernel(xp, xs, y, *, n)" in " ".join(page.split())
    assert "1 op with checks in C++" in repr(pten.doc("d"))


@pytest.mark.parametrize("name", pten.IrContext().dialect_names())
def test_every_built_in_definition_has_a_page_and_a_sound_format(name, context):
    dialect = context.dialect(name)
    classes = [*dialect.types.values(), *dialect.attributes.values()]
    check_formats(Declaration(name, list(dialect.ops.values()), classes))
    assert f"dialect {name}" in repr(pten.doc(name))
    for definition in (*dialect.ops.values(), *classes):
        assert definition.summary, definition
        assert definition.summary.split()[0].strip("`.,:") in repr(pten.doc(definition))
