import IPython
import numpy as np
import pytest
from IPython.core.completer import provisionalcompleter
from IPython.core.error import UsageError

import pten_repl as pten
from pten_repl.shell.commands import available

MAKE_A = "%pten op a = pten_dt.create_inited_tensor.f32 shape=[2, 2] values=[1, 2, 3, 4]"


def values(notebook, name):
    return np.asarray(notebook.variables[name]).tolist()


def test_the_example_of_every_verb_runs(notebook, folder):
    (folder / "copy").mkdir()
    for verb in available(in_shell=False).values():
        notebook(verb.example)
        assert verb.summary[:20].replace("`", "") in notebook.shown(f"%pten help {verb.name}")
        if verb.name == "undo":
            notebook(available(in_shell=False)["op"].example)
    assert (folder / "copy" / "model.json").exists()


@pytest.mark.parametrize(
    "line",
    [
        "b = pd_op.transpose a perm=[1, 0]",
        "%b=pd_op.transpose %a perm = [1, 0]  # a comment",
        "b = pd_op.transpose(a, perm=(1, 0))",
        'b = "pd_op.transpose" x=a, perm=list(range(2))[::-1] -> tensor<?x2xf32>',
        "b = pd_op.transpose np.float32([[1, 2], [3, 4]]) perm=[1 : i32, 0 : i32];",
    ],
)
def test_op_reads_what_people_type(notebook, line):
    notebook(MAKE_A)
    notebook(f"%pten op {line}")
    assert values(notebook, "b") == [[1, 3], [2, 4]]


def test_op_makes_operands_of_python_values_and_undo_takes_them_back_too(notebook):
    notebook(MAKE_A)
    before = str(notebook("%pten ir"))
    notebook("%pten op b = pd_op.concat [a, a] axis=1")
    assert values(notebook, "b") == [[1, 2, 1, 2], [3, 4, 3, 4]]
    assert notebook("%pten run")[0].shape == (2, 4)
    notebook("%pten undo")
    assert str(notebook("%pten ir")) == before


def test_a_bare_word_is_a_string_unless_it_is_a_variable(notebook):
    notebook("%pten op a = pd_op.full shape=[1] value=inf dtype=float16")
    notebook("float16 = 'float64'\n%pten op b = pd_op.full shape=[1] value=true dtype=float16")
    assert [str(notebook.variables[name].dtype) for name in "ab"] == ["float16", "float64"]
    assert (values(notebook, "a"), values(notebook, "b")) == ([np.inf], [1])


@pytest.mark.parametrize("cell", ["%pten run", "%pten ir"])
def test_results_that_are_lists_or_strings_still_get_their_views(notebook, cell):
    notebook(MAKE_A)
    displayed, _ = notebook.shell.display_formatter.format(result := notebook(cell))
    assert displayed == result._repr_mimebundle_()


def test_undo_restores_data_and_names(notebook):
    notebook(MAKE_A)
    first = notebook.variables["a"]
    notebook("kept = a.data")
    notebook("%pten op pten_dt.fill_tensor_with_constant.f32 a value=0.5")
    assert (values(notebook, "a")[0], values(notebook, "kept")[0]) == ([0.5, 0.5], [1, 2])
    notebook("%pten op a = arith.addf a a")
    notebook("%pten undo 2")
    assert notebook.variables["a"] is first
    assert values(notebook, "a") == [[1, 2], [3, 4]]
    notebook("%pten undo --all")
    assert "erased" in notebook.shown("a")
    with pytest.raises(pten.PtenError, match="was erased"):
        notebook("%pten op b = arith.addf a a")
    with pytest.raises(pten.PtenError, match="nothing to undo"):
        notebook("%pten undo")


def test_an_op_with_no_kernel_is_built_and_says_that_it_was_not_evaluated(notebook):
    notebook(available(in_shell=False)["dialect"].example)
    notebook(MAKE_A)
    assert "not evaluated: it has no kernel" in notebook.shown("%pten op b = toy.square a")
    with pytest.raises(pten.PtenError, match="was not evaluated"):
        notebook("%pten meta b")


@pytest.mark.parametrize(
    ("line", "culprit", "message"),
    [
        ("grahp a", "grahp", "did you mean 'graph'"),
        ("op b = pd_op.rellu a", "pd_op.rellu", "did you mean 'relu'"),
        ("op b = pd_op.relu aa", "aa", "no variable 'aa'"),
        ("op b = pd_op.relu a a", "pd_op.relu", "takes 1 operand, not 2"),
        ("op b = pd_op.softmax a axs=1", "pd_op.softmax", "did you mean 'axis'"),
        ("op b = pd_op.reshape a [3]", "pd_op.reshape", "pd_op.reshape"),
        ("op b = pd_op.reshape a [3", "[", "never closed"),
        ("op b = pd_op.relu a -> 3", "3", "not a type"),
        ("op b, c = pd_op.relu a", "pd_op.relu", "has 1 result"),
        ("op pten_dt.fill_tensor.f32 a value=[1]", "pten_dt.fill_tensor.f32", "holds 4 values"),
        ("op scf.yield a", "scf.yield", "%%pten ir"),
        ("op func.call callee=@f -> ()", "func.call", "@f"),
        ("show 'a", "'", "never closed"),
        ("show 1 / 0", "1 / 0", "ZeroDivisionError"),
        ("show tensor<2xf33>", "tensor<2xf33>", "f33"),
        ("run a --bakend numpy", "--bakend", "did you mean '--backend'"),
        ("graph np", "np", "not a program"),
        ("backend cuppy", "cuppy", "did you mean 'cupy'"),
        ("doc pd_op.conv2", "pd_op.conv2", "did you mean 'conv2d'"),
    ],
)
def test_a_bad_line_is_pointed_at_and_changes_nothing(notebook, line, culprit, message):
    notebook(MAKE_A)
    before = str(notebook("%pten ir"))
    with pytest.raises(pten.PtenError, match=message) as caught:
        notebook(f"1 + 1\n%pten {line}")
    at = caught.value.at
    assert (at.source.name, at.line, at.source.text[at.start : at.end]) == ("In[4]", 2, culprit)
    assert (str(notebook("%pten ir")), values(notebook, "a")) == (before, [[1, 2], [3, 4]])
    assert "b" not in notebook.variables


def test_a_failing_ir_cell_keeps_the_old_program(notebook):
    old = notebook("%%pten ir prog\n%c = arith.constant 1 : i32")
    with pytest.raises(pten.PtenError, match=r"In\[3\]:2:"):
        notebook("%%pten ir prog\n%c = arith.constant 1 :")
    assert notebook.variables["prog"] is old


@pytest.mark.parametrize(
    "arguments",
    [
        "m models/mlp/inputs.npz",
        "m --inputs models/mlp/inputs.npz",
        "m x=batch",
        "m x = batch * 1",
        "m {'x': batch}",
        "m [batch] --backend numpy",
        "models/mlp batch",
        "'models/mlp/model.json' inputs=batch",
    ],
)
def test_run_takes_expressions_and_paths(notebook, arguments):
    notebook("m = %pten load models/mlp\nbatch = np.load('models/mlp/inputs.npz')['x']")
    expected = np.load("models/mlp/expected.npz")["out0"]
    np.testing.assert_allclose(notebook(f"%pten run {arguments}")[0], expected, rtol=1e-4)


def test_a_magic_sees_local_variables_and_expands_nothing(notebook):
    notebook("def f(local):\n    shown = %pten show {'$local': local}\n    return shown.thing")
    assert notebook("f(3)") == {"$local": 3}


def test_unloading_leaves_nothing_and_reloading_keeps_the_sitting(notebook):
    shell = notebook.shell

    def hooks():
        return len(shell.Completer.custom_matchers), len(shell.events.callbacks["pre_run_cell"])

    loaded = hooks()
    notebook(MAKE_A)
    notebook("%reload_ext pten_repl")
    assert hooks() == loaded
    notebook("%pten op b = arith.addf a a")
    notebook("%unload_ext pten_repl")
    assert hooks()[0] == 0
    assert hooks()[1] == loaded[1] - 1
    for cell in ("%pten help", "%%pten ir\nmodule {}"):
        with pytest.raises(UsageError):
            notebook(cell)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("%pten sto", "storage"),
        ("x = %pten load models/le", "models/lenet/"),
        ("%pten op a = pten_dt.create_inited_tensor.f3", "pten_dt.create_inited_tensor.f32"),
        ("%pten op a = pd_op.softmax m ax", "axis="),
        ("%pten doc pd_op.conv2d_t", "pd_op.conv2d_transpose"),
        ("%pten run len", "lenet"),
        ("%pten run model ", "image="),
        ("%pten run model --fu", "--function"),
        ("%pten backend c", "cupy"),
        ("%%pten ir p\n%a = arith.consta", "arith.constant"),
        ("%%pten ir p\n%long = x\n%b = arith.addi %lo", "%long"),
        ("%%pten ir p\n%a = x : !infrt.tensor_", "!infrt.tensor_map"),
        (
            "%%pten dialect\ndef A : Op<T, 'a', [SameOperandsAndResultTy",
            "SameOperandsAndResultType",
        ),
    ],
)
def test_completion(notebook, typed, expected):
    notebook("model = %pten load models/lenet\nlenet = model")
    with provisionalcompleter():
        found = list(notebook.shell.Completer.completions(typed, len(typed)))
    completed = [typed[: each.start] + each.text for each in found]
    ours = [each for each in completed if each.startswith(typed) and each.endswith(expected)]
    if IPython.version_info >= (8, 6):
        assert completed == ours != []
    elif typed.startswith("%%"):
        pytest.skip("IPython 7 shows a completer nothing of a cell's body")
    else:
        assert ours


@pytest.mark.parametrize(
    "line",
    [
        "%b = arith.addf %a, %a : tensor<2x2xf32>  # note: x=1",
        'b = "arith.addf"(%a, %a) : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>',
        "b = arith.constant dense<[[2.0, 4.0], [6.0, 8.0]]> : tensor<2x2xf32>",
        "b = pd_op.multiply a 2.0",
        "b = pd_op.transpose np.float32([[2, 6], [4, 8]]) [1, 0]",
        "b = pd_op.relu a[0:2] * 2",
    ],
)
def test_op_reads_mlir_and_arguments_by_position(notebook, line):
    notebook(MAKE_A)
    notebook(f"%pten op {line}")
    assert (values(notebook, "b"), notebook("b.dtype")) == ([[2, 4], [6, 8]], "float32")


def test_op_reads_paddles_own_lines_and_points_into_them(notebook):
    buffer = "!infrt.tensor<X86, NCHW, F32>"
    notebook(
        f'%pten op %0 = "pten_dt.create_uninit_tensor.f32" () {{ shape=[2] }} : () -> {buffer}'
    )
    notebook(f"%pten op pten_dt.fill_tensor_with_constant.f32 (%0 : {buffer}) {{value=1.0:f32}}")
    assert notebook("%pten show %0").thing.tolist() == [1, 1]
    with pytest.raises(pten.PtenError, match=r"(?s):1:29: .*used here as 'f32'"):
        notebook("%pten op %wide = arith.negf %0 : f32")


def test_a_list_takes_a_dtype_that_the_op_accepts(notebook):
    notebook(available(in_shell=False)["dialect"].example.replace("dialect", "dialect toy", 1))
    assert list(notebook.variables["toy"].ops) == ["square"]
    assert str(notebook("%pten op toy.square [1, 2.5]").op.result.type) == "tensor<2xf32>"


def test_an_operand_keeps_its_lod_in_the_sitting_and_in_its_program(notebook):
    notebook("t = pten.tensor(np.ones((3, 1), 'float32'), lod=[[0, 1, 3]])")
    program = notebook("%pten op a = pd_op.relu t").results[0].program
    assert notebook("a.lod") == pten.run(program)[0].lod == ((0, 1, 3),)
    with pytest.raises(pten.PtenError):
        notebook("%pten op b = pd_op.reshape t [7]")
    assert len(program.weights) == 1
    notebook("%pten undo")
    assert not program.weights


def test_a_result_passes_for_its_tensor(notebook):
    notebook(MAKE_A)
    assert notebook("len(a), (a > 2).tolist()[0], (a == a).tolist()[0], abs(-a).tolist()[0]") == (
        (2, [False, False], [True, True], [1, 2])
    )


def test_a_sitting_may_have_inputs(notebook):
    notebook("x = np.float32([-1, 2])\n%pten op i = pd_op.data name=x shape=[2] dtype=float32")
    notebook("step = %pten op pd_op.relu i\n%pten op pd_op.scale step 2")
    assert notebook("%pten run x=x")[0].tolist() == [0, 4]


def test_each_context_keeps_its_sitting(notebook):
    notebook(MAKE_A)
    notebook("with pten.IrContext():\n    %pten op b = arith.constant 1 : i32")
    assert notebook("%pten run")[0].shape == (2, 2)


def test_run_takes_several_inputs_in_order(notebook):
    notebook("%%pten ir p\nfunc.func @f(%x: f32, %y: f32) -> f32 { return %y : f32 }")
    assert notebook("%pten run p 1 2 function='f'")[0].item() == 2
    with pytest.raises(pten.PtenError, match="the sitting has no ops"):
        notebook("%pten run")


@pytest.mark.parametrize("spelling", ['"a word"', "(f32) -> f32", "[1, 2]", "true"])
def test_storage_takes_any_spelling(notebook, spelling):
    assert str(notebook(f"%pten storage {spelling}").handle) == spelling


def test_an_error_from_python_names_the_line_of_the_call(notebook):
    with pytest.raises(pten.PtenError) as caught:
        notebook("1 + 1\npten.run(3)")
    error = caught.value
    assert (str(error.at), error.message) == ("In[2]:2:1", "only a program can run, not an int")


@pytest.mark.parametrize("cell", ["%%pten\nmodule {}", "%pten load ~no-such-user/model"])
def test_a_cell_that_cannot_work_says_so(notebook, cell):
    with pytest.raises(pten.PtenError):
        notebook(cell)


def test_an_interrupt_leaves_the_sitting_as_it_was(notebook):
    notebook(MAKE_A)
    notebook("@pten.kernel('pd_op.exp')\ndef _(xp, x):\n    raise KeyboardInterrupt")
    with pytest.raises(KeyboardInterrupt):
        notebook("%pten op b = pd_op.exp a * 2")
    assert len(notebook("a.program").body.ops) == 1


def test_python_functions_see_a_result_as_the_tensor_that_it_is(notebook):
    notebook("%pten op u = pten_dt.create_uninit_tensor.f32 shape=[2]")
    with pytest.raises(pten.PtenError, match="uninitialised"):
        notebook("pten.pd_op.relu(u)")
