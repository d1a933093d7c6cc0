"""The verbs. Each is one call into the Python API, and its docstring is its help."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pten_repl.define.declaring import declare
from pten_repl.execute.entry import find_entry
from pten_repl.execute.running import Outputs, run
from pten_repl.execute.sitting import Built, Result
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.dialect import Dialect
from pten_repl.ir.files import read_source
from pten_repl.ir.program import Program
from pten_repl.ir.source import Span
from pten_repl.paddle.addressing import find_value
from pten_repl.paddle.cutting import cut
from pten_repl.paddle.loading import load
from pten_repl.paddle.summary import summary
from pten_repl.shell import op_line
from pten_repl.shell.arguments import Session, check_variable
from pten_repl.shell.commands import (
    Assignments,
    Body,
    Line,
    Literal,
    Things,
    available,
    command,
    find_command,
)
from pten_repl.shell.exporting import export
from pten_repl.shell.lab import open_lab
from pten_repl.shell.reports import Backends, Help, IrText, Undone, backends
from pten_repl.shell.words import text_of
from pten_repl.tensors.backends import get_backend
from pten_repl.tensors.statistics import Stats, stats
from pten_repl.views.graphs.graph import DEFAULT_LIMIT, Graph, graph
from pten_repl.views.showing import View, doc, show
from pten_repl.views.storage.census import storage
from pten_repl.views.tensors.metadata import meta
from pten_repl.views.tensors.slicer import slicer

_DIALECT_EXAMPLE = """%%pten dialect
include "mlir/IR/OpBase.td"
def Toy : Dialect { let name = "toy"; }
def Square : Op<Toy, "square", [Pure, SameOperandsAndResultType]> {
  let arguments = (ins F32Tensor:$x);
  let results = (outs F32Tensor:$y);
  let assemblyFormat = "$x attr-dict `:` type($x)";
}"""
_IR_EXAMPLE = """%%pten ir prog
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %y = arith.mulf %x, %x : tensor<2xf32>
  return %y : tensor<2xf32>
}"""


@command("dialect", _DIALECT_EXAMPLE, "pten dialect toy.td")
def _dialect(
    session: Session, body: Body | None, file: Span | None = None, *, include: Sequence[Path] = ()
) -> Dialect:
    """Declare a dialect in TableGen ODS.

    It comes from the cell or from a file. Includes are looked for beside the file, then in each
    `-I` folder, then among the bundled ones. Declaring again swaps the dialect whole, and what
    has not changed keeps its identity. Above a cell, a name is the variable to keep it in.
    """
    variable = text_of(file) if body and file else None
    source = body or (file and session.source(file))
    if not source or (variable and not variable.isidentifier()):
        hint = "put TableGen below %%pten dialect, or name a .td file after %pten dialect"
        raise PtenError("'dialect' needs a cell body or a file, one of the two", hint=hint)
    dialect = declare(source, include, context=session.context)
    if variable:
        session.variables[variable] = dialect
    return dialect


@command("ir", _IR_EXAMPLE, "pten ir prog.mlir --generic")
def _ir(
    session: Session,
    body: Body | None,
    name: Span | None = None,
    *,
    generic: bool = False,
    locations: bool = False,
    no_verify: bool = False,
) -> Program | IrText:
    """Read MLIR into a variable, or print a program.

    The cell may also hold Paddle's printed PIR. With no cell, `NAME` is the program to print;
    left out, it is the sitting's.
    """
    if body is None:
        if name and no_verify:
            source = session.source(name)
            source = read_source(source) if isinstance(source, Path) else source
            program = session.program(source, verify=False)
        else:
            program = session.read_program(name)
        return IrText(program.text(generic, locations))
    variable = text_of(name).removeprefix("%") if name else None
    if name and variable:
        check_variable(variable, name)
    program = session.program(body, verify=not no_verify)
    if variable:
        program.name = variable
        session.variables[variable] = program
    return IrText(program.text(generic, locations)) if generic or locations else program


@command("opt", None, "pten opt prog.mlir --dialect toy.td")
def _opt(program: Program, *, generic: bool = False, locations: bool = False) -> IrText:
    """Read a program, verify it and print it."""
    return IrText(program.text(generic, locations))


@command(
    "op",
    "%pten op a = pd_op.relu [-1.0, 2.0]\n"
    "%pten op b = pten_dt.create_inited_tensor.f32 shape=[2] values=[1, 2]",
    grammar=op_line.GRAMMAR,
)
def _op(session: Session, line: Line) -> Built:
    """Append one op to the sitting's program, and evaluate it.

    Operands are earlier results, or arrays, which become constants. An attribute's value is a
    Python expression or MLIR, such as `0.5 : f32`. Result types are needed only where they do
    not follow from the op's definition. The whole op may be MLIR instead, as in
    `%c = arith.addf %b, %b : tensor<2xf32>`.
    """
    return op_line.build(session, line)


@command("undo", "%pten undo")
def _undo(session: Session, count: int = 1, *, all: bool = False) -> Undone:
    """Take back the last `op`, and whatever it wrote."""
    history = session.sitting.history
    texts = op_line.undo(session, len(history) if all else count) if history or not all else []
    return Undone(tuple(texts), len(history))


@command("load", "model = %pten load models/lenet", "pten load models/lenet")
def _load(session: Session, path: Span) -> Any:
    """Open a Paddle model, an MLIR file, or a file of tensors.

    Give a model's folder, its prefix, or any of its files. Weights are read when first needed.
    """
    source = session.source(path)
    return (
        load(source, context=session.context)
        if isinstance(source, Path)
        else session.program(source)
    )


@command("save", "%pten save model copy/model.json", "pten save models/lenet lenet.mlir")
def _save(thing: Any, path: Path) -> None:
    """Write a program, tensors or a graph to a file.

    The file's ending chooses the format.
    """
    export(_data(thing), path)


@command("show", "%pten show prog", "pten show models/lenet")
def _show(session: Session, thing: Span | None = None, value: str | None = None) -> View:
    """Show a program, an op, a type, a tensor or an array.

    With no argument it shows the sitting's program. `VALUE` picks one of a program's values, by
    name, number or layer.
    """
    shown = session.thing(thing) if thing else session.read_program(None)
    return show(find_value(shown, value).value if value else shown)


@command("summary", "%pten summary model", "pten summary models/lenet")
def _summary(program: Program, shapes: Assignments) -> Any:
    """List inputs, outputs, ops, parameters and FLOPs.

    `x=[1,3,640,640]`, or an array, says which shape of input `x` to count FLOPs for.
    """
    return summary(program, _data(shapes) or None)


@command("cut", "%pten cut model --to ReLU_1", "pten cut models/lenet --to 15 -o head.json")
def _cut(program: Program, *, start: str | None = None, to: str | None = None) -> Program:
    """Make a program of the ops between two sets of values.

    `--start` names the new inputs and `--to` the new outputs, each a comma-separated list of
    names, numbers or layers.
    """
    return cut(program, start.split(",") if start else None, to.split(",") if to else None)


@command("doc", "%pten doc pd_op.conv2d", "pten doc pd_op.conv2d")
def _doc(session: Session, name: Span | None = None) -> View:
    """Show the page of a dialect, an op or a type."""
    return doc(name and session.name_or_value(name), context=session.context)


@command("graph", "%pten graph prog", "pten graph models/lenet -o lenet.svg")
def _graph(program: Program, *, limit: int = DEFAULT_LIMIT) -> Graph:
    """Draw a program's dataflow.

    `-o` saves it as SVG, PNG or DOT.
    """
    return graph(program, limit)


@command("meta", "%pten meta a (1,)", "pten meta tensor.npy")
def _meta(session: Session, tensor: Any, index: Literal | None = None) -> Any:
    """Show a tensor's metadata and memory.

    Given an index, it works out that element's address.
    """
    position: Any = index
    return meta(_data(tensor), position, names=session.variables)


@command("stats", "%pten stats a", "pten stats tensor.npy")
def _stats(tensor: Any) -> Stats | dict[str, Stats]:
    """Give a tensor's range, mean, NaNs and infinities.

    Given a dict of tensors, such as an `.npz` file, it gives those of each.
    """
    data = _data(tensor)
    return {name: stats(data[name]) for name in data} if isinstance(data, Mapping) else stats(data)


@command("slice", "%pten slice a")
def _slice(tensor: Any) -> Any:
    """Move through a tensor's axes with sliders."""
    return slicer(_data(tensor))


@command("storage", "%pten storage tensor<2xf32>", "pten storage prog.mlir")
def _storage(session: Session, thing: Span | None = None) -> Any:
    """Show uniqued types and attributes, and their users.

    Given a type, an attribute or a value, it follows the handle to its storage, its abstract
    definition and its dialect. Given an op, a program or a dialect, it shows what that holds.
    """
    if thing is None:
        return storage(context=session.context)
    is_string = re.fullmatch(r'"[^./]*"', text_of(thing)) and not session.path(thing).exists()
    return storage(session.word(thing) if is_string else session.thing(thing))


@command("run", "%pten run prog x=[1, 2]", "pten run models/lenet --inputs in.npz -o out.npz")
def _run(
    session: Session,
    program: Program,
    named: Assignments,
    given: Things | None = None,
    *,
    inputs: Any = None,
    backend: str | None = None,
    function: str | None = None,
) -> Outputs:
    """Run a program op by op, and return its outputs.

    Name each input, or list them in order, or give a dict, a list or an `.npz` file of them, by
    position or with `--inputs`. It runs `@main`, or the only function, or the top-level block.
    """
    if program is session.sitting.program and not session.sitting.history:
        hint = "name a program, as in %pten run prog, or build one with %pten op"
        raise PtenError("there is nothing to run: the sitting has no ops", hint=hint)
    # `backend="cupy"` reads like an input, and is one only if the program says so.
    if isinstance(named.get("function"), str):
        function = named.pop("function")
    options = {"inputs": inputs, "backend": backend or session.sitting.backend}
    for name in (named.keys() & options.keys()) - find_entry(program, function).inputs.keys():
        options[name] = named.pop(name)
    if given and options["inputs"] is not None:
        raise PtenError("inputs are given both by position and as --inputs", hint="choose one way")
    feed = _data((given[0] if len(given) == 1 else given) if given else options["inputs"])
    if named and not isinstance(feed, Mapping | None):
        raise PtenError("inputs are given both by name and by position", hint="choose one way")
    feed = {**(feed or {}), **_data(named)} if named else feed
    return run(program, feed, options["backend"], function=function)


@command("backend", "%pten backend numpy", "pten backend")
def _backend(session: Session, name: str | None = None) -> Backends:
    """Choose where `op` and `run` compute: `numpy`, or `cupy` on a GPU."""
    if name is not None:
        session.sitting.backend = get_backend(name).name
    return backends(session.sitting.backend)


@command("lab", None, "pten lab")
def _lab(folder: Path = Path("pten-notebooks")) -> None:
    """Open JupyterLab on a copy of the notebooks.

    Files that are already in the folder are kept.
    """
    open_lab(folder)


@command("help", "%pten help run", "pten help run")
def _help(session: Session, verb: Span | None = None) -> Help | View:
    """List the verbs, or explain one."""
    if verb and "." in text_of(verb):
        return doc(text_of(verb), context=session.context)
    verbs = [find_command(text_of(verb), session)] if verb else available(session.in_shell).values()
    return Help(tuple(verbs), session.in_shell)


def _data(thing: Any) -> Any:
    """`thing`, with the sitting's handles replaced by what they hold."""
    if isinstance(thing, Built) and len(thing.results) == 1:
        return thing.results[0].data
    if isinstance(thing, Result):
        return thing.data
    if type(thing) is dict:
        return {name: _data(item) for name, item in thing.items()}
    is_handles = type(thing) in (list, tuple) and any(isinstance(item, Result) for item in thing)
    return [_data(item) for item in thing] if is_handles else thing
