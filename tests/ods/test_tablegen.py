import pytest

from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.files import read_source
from pten_repl.ir.limits import bulk_work
from pten_repl.ir.source import Source
from pten_repl.ods.tablegen.dump import dump_json
from pten_repl.ods.tablegen.parser import read_records
from tests.ods.llvm import SAMPLES, mlir_includes, tblgen_json


def dump(path, *include_dirs):
    return dump_json(read_records(read_source(path), include_dirs, path.parent))


def refusal(text, folder=None):
    with pytest.raises(PtenError) as caught:
        read_records(Source(text), folder=folder)
    return caught.value


@pytest.mark.oracle
@pytest.mark.parametrize("name", ["control.td", "operators.td"])
def test_samples_equal_llvm_tblgen(name):
    ours, theirs = dump(SAMPLES / name), tblgen_json(SAMPLES / name)
    for name in ours.keys() & theirs.keys() - {"!instanceof", "!tablegen_json_version"}:
        # LLVM forgets the defm that led to a def inside a loop; our errors need it.
        del ours[name]["!locs"][len(theirs[name]["!locs"]) :]
    assert ours == theirs


@pytest.mark.oracle
@pytest.mark.parametrize("shard", range(4))
def test_every_file_of_mlir_equals_llvm_tblgen(shard):
    root, compared = mlir_includes(), 0
    for path in sorted(root.glob("mlir/**/*.td"))[shard::4]:
        with bulk_work():
            if (expected := tblgen_json(path, root, path.parent)) is not None:
                assert dump(path, root, path.parent) == expected, path
                compared += 1
    assert compared > 55


def test_loops_multiclasses_and_late_binding():
    records = dump(SAMPLES / "control.td")
    assert {"Kept", "KeptToo", "Pair_b7", "BigBag_5", "Bag_several"} <= records.keys()
    assert "Dropped" not in records
    assert records["Bag_4_small"]["own"] == "Bag_4_small"
    assert records["Bag_4_small"]["!superclasses"] == ["Item", "Named", "Tagged"]
    assert records["Rebased"]["shown"] == "is 11"
    assert records["Five"]["more"] == 122
    assert records["Total"]["sum"] == 6


def test_operators():
    records = dump(SAMPLES / "operators.td")
    assert records["N1"]["sums"] == [10, 5, 28, 3, -3]
    assert records["L"]["slices"] == [1, 2, 3, 1, 2, 3, 2]
    assert records["G"]["changed"]["printable"] == "(op 5:$x, D:$renamed)"
    assert records["E2"]["word"] == [1, 0, 1, 0, 1, 1, 0, 0]


def test_line_ends_marks_and_tabs_change_nothing():
    text = (SAMPLES / "control.td").read_text()
    odd = "\ufeff" + text.replace("\n", "\r\n").replace("  def", "\tdef").rstrip()
    assert dump_json(read_records(Source(odd))) == dump_json(read_records(Source(text)))


@pytest.mark.parametrize(
    ("text", "marked", "message", "hint"),
    [
        ("class Shape; def A : Shap;", "Shap", "no class 'Shap'", "'Shape'"),
        ("class C { int width; } def A : C { let widht = 1; }", "widht", "no field", "'width'"),
        ("def Red; def A { dag d = (Rde); }", "Rde", "not defined", "'Red'"),
        ('class C<int n>; def A : C<"x">;', '"x"', "expected int", None),
        ("class C<int n>; def A : C;", "C", "needs a value for 'n'", "C<n>"),
        ("class C<int n>; def A : C<1, 2>;", "2", "takes 1 argument", "C<n>"),
        ("class C<int n>; def A : C<m = 1>;", "m", "no argument 'm'", None),
        ("def A { int n = !mull(1, 2); }", "!mull", "no operator", "'!mul'"),
        ("def A { int n = !div(1, 0); }", "!div(1, 0)", "division by zero", None),
        ("def A { int n = [1][3]; }", "[1][3]", "no element 3", None),
        ("def A { bits<2> b = 9; }", "9", "does not fit", None),
        ("def A { int a; int b = a; }", "A", "stuck", "unset"),
        ("def A { int a; int b = a; let a = b; }", "A", "stuck", None),
        ("class C { int n; } def A : C { n = 1; }", "n", "set with `let`", "let n"),
        ("def A; def A;", "A", "already defined", None),
        ('def A { string s = "open; }', '"', "never closed", "[{"),
        ("def A { code s = [{ open", "[{", "never closed", "}]"),
        ("/* open", "/*", "never closed", "*/"),
        ('def A { string s = "\\d"; }', "\\d", "unknown escape", None),
        ("#ifdef X\n", "#ifdef X", "never closed", "#endif"),
        ("#endif", "#endif", "no #ifdef", None),
        ('#include "a.td"', "#", "takes no #", None),
        ("deff A;", "deff", "expected a statement", "'def'"),
        ('class C<int n> { assert n, "no"; } def A : C<0>;', "assert", "failed: no", None),
        ('class C; def A { C c = !cast<C>("B"); }', "A", "no record named 'B'", None),
    ],
)
def test_errors_say_where_and_what_to_try(text, marked, message, hint):
    error = refusal(text)
    assert text[error.at.start : error.at.end] == marked
    assert message in error.message
    assert hint is None or hint in error.hint


def doubling(first, step):
    return f"defvar v0 = {first};" + "".join(
        f"defvar v{i + 1} = {step.replace('@', f'v{i}')};" for i in range(60)
    )


@pytest.mark.parametrize(
    "text",
    [
        "foreach i = 0...9999999999 in def A#i;",
        "foreach i = 0...999 in foreach j = 0...999 in foreach k = 0...999 in def A#i#_#j#_#k;",
        "def A { list<int> l = !listsplat(0, 99999999999); }",
        "def A { list<int> l = !range(9223372036854775807); }",
        "def A { bits<99999999999> b; }",
        doubling("[1]", "[@, @]"),
        doubling("[1]", "@ # @"),
        doubling('"x"', "!strconcat(@, @)"),
        "def op;" + doubling("(op)", "(op @, @)"),
        "class C<int n> { int v = C<!add(n, 1)>.v; } def A : C<0>;",
        "defvar v = " + "[" * 5000 + "]" * 5000 + ";",
        "def A { " + "list<" * 5000,
        "if 1 then " * 5000 + "def A;",
        "class C<int x> {" + doubling("x", "!add(@, @)") + "int v = v60; } def A : C<1>;",
        "class C<int x> { int v = !foldl(x, !range(99999), a, i, !add(a, i)); } def A : C<1>;",
    ],
    ids=lambda text: text[:40],
)
def test_limits(text):
    error = refusal(text)
    assert "limit" in error.message or "deep" in error.message
    assert error.at is not None


def test_nesting_up_to_the_limit_is_read():
    records = read_records(Source("def A { int n = " + "!add(1, " * 256 + "0" + ")" * 256 + "; }"))
    assert records.defs["A"].fields["n"] == 256


def test_includes(tmp_path):
    for name, text in {
        "near/a.td": 'include "b.td"\ninclude "c.td"',
        "near/b.td": '#ifndef B\n#define B\ninclude "b.td"\ndef Beside;\n#endif',
        "far/b.td": "def Shadowed;",
        "far/c.td": "def Far;",
        "loop.td": 'include "loop.td"',
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    records = read_records(Source('include "near/a.td"'), [tmp_path / "far"], tmp_path)
    assert list(records.defs) == ["Beside", "Far"]
    assert "cycle" in refusal('include "loop.td"', tmp_path).message
    assert "'loop.td'" in refusal('include "lop.td"', tmp_path).hint
