"""A verb's result as a file, or as JSON."""

import dataclasses
import functools
import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from pten_repl.ir.abstract import Abstract
from pten_repl.ir.context import IrContext
from pten_repl.ir.definitions import OpDef
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.dialect import Dialect
from pten_repl.ir.files import writing
from pten_repl.ir.operation import Operation, Value
from pten_repl.ir.program import Program
from pten_repl.paddle.saving import save
from pten_repl.shell.commands import Command
from pten_repl.shell.reports import IrText
from pten_repl.tensors.dense_tensor import DenseTensor
from pten_repl.tensors.interop import is_array
from pten_repl.tensors.meta import DenseTensorMeta
from pten_repl.views.graphs.graph import Graph
from pten_repl.views.html import page
from pten_repl.views.reference import unchecked_in
from pten_repl.views.rendering import terminal_text
from pten_repl.views.showing import View, renderable

_NOT_FOR_TEXT = (".json", ".npy", ".npz", ".png", ".safetensors", ".svg")


def export(result: Any, path: Path) -> None:
    """Data is saved as data, a graph as a picture, and any result as `.html` or `.txt`."""
    suffix = path.suffix.lower()
    if result is None:
        raise PtenError("this verb has no result to save", at=str(path), hint="leave out -o")
    is_report = suffix in (".html", ".txt", ".json")
    if isinstance(result, View) and not is_report:
        result = result.thing
    is_tensors = isinstance(result, Mapping | list | tuple) or is_array(result)
    if suffix == ".html":
        content = f'<!doctype html><meta charset="utf-8">{page(renderable(result))}\n'.encode()
    elif isinstance(result, Program) or (is_tensors and not is_report):
        save(result, path)
        return
    elif isinstance(result, IrText) and suffix not in _NOT_FOR_TEXT:
        content = result.encode()
    elif isinstance(result, Graph) and suffix in (".svg", ".dot", ".gv"):
        content = (result.svg() if suffix == ".svg" else result.dot()).encode()
    elif isinstance(result, Graph) and suffix == ".png":
        content = result.png()
    elif suffix in (".txt", ".json"):
        shown = (
            to_json(result) if suffix == ".json" else terminal_text(renderable(result), color=False)
        )
        content = f"{shown}\n".encode()
    else:
        own = {Graph: ".svg, .png, .dot, ", IrText: ".mlir, "}.get(type(result), "")
        hint = f"end its name with {own}.html, .txt or .json"
        raise PtenError("this result cannot be saved in that format", at=str(path), hint=hint)
    with writing(path) as file:
        file.write(content)


def to_json(result: Any) -> str:
    return json.dumps(plain(result), allow_nan=False)


@functools.singledispatch
def plain(thing: Any) -> Any:
    """`thing` as JSON's kinds of data."""
    if dataclasses.is_dataclass(thing) and not isinstance(thing, type):
        names = (field.name for field in dataclasses.fields(thing) if field.repr)
        return {name: plain(getattr(thing, name)) for name in names}
    if hasattr(thing, "_asdict"):
        return plain(thing._asdict())
    if isinstance(thing, Mapping):
        return {str(key): plain(value) for key, value in thing.items()}
    if isinstance(thing, list | tuple | set | frozenset):
        return [plain(item) for item in thing]
    if isinstance(thing, np.ndarray | np.generic):
        return plain(thing.tolist())
    if isinstance(thing, float):  # JSON has no NaN and no infinity.
        return thing if math.isfinite(thing) else str(thing)
    return thing if isinstance(thing, int | None) else str(thing)


@plain.register
def _(view: View) -> Any:
    return plain(view.thing)


@plain.register
def _(tensor: DenseTensor) -> Any:
    values = plain(tensor.numpy()) if tensor.initialized else None
    return {"dtype": str(tensor.dtype), "shape": tensor.shape, "lod": tensor.lod, "values": values}


@plain.register
def _(meta: DenseTensorMeta) -> Any:
    return plain(meta.fields())


@plain.register
def _(program: Program) -> Any:
    ops = [op.name for op in program.walk()]
    return {
        "name": program.name,
        "ops": ops,
        "weights": list(program.weights),
        "text": str(program),
    }


@plain.register
def _(op: Operation) -> Any:
    return {"name": op.name, "location": op.location.brief()}


@plain.register
def _(value: Value) -> Any:
    return {"name": value.name, "type": str(value.type)}


@plain.register
def _(text: IrText) -> Any:
    return {"text": str(text)}


@plain.register
def _(definition: OpDef) -> Any:
    parts: dict[str, Any] = {
        "operands": definition.operands,
        "results": definition.results,
        "attributes": definition.attributes,
    }
    return {
        "name": definition.name,
        "summary": definition.summary,
        "description": definition.description,
        **{
            kind: {part.name: part.constraint.summary for part in each}
            for kind, each in parts.items()
        },
        "traits": [repr(trait) for trait in definition.traits],
        "format": definition.assembly_format,
        "unchecked": unchecked_in(definition),
    }


@plain.register
def _(dialect: Dialect) -> Any:
    classes = {"types": list(dialect.types), "attributes": list(dialect.attributes)}
    return {"name": dialect.name, "summary": dialect.summary, "ops": plain(dialect.ops), **classes}


@plain.register
def _(context: IrContext) -> Any:
    return {"dialects": context.dialect_names()}


@plain.register
def _(abstract: Abstract) -> Any:
    return {"name": abstract.name, "type_id": abstract.type_id.number}


@plain.register
def _(view: Graph) -> Any:
    nodes = [{"id": n.id, "title": n.title, "types": n.types} for n in view.nodes]
    edges = [[source.id, node.id] for node in view.nodes for source in node.sources]
    return {"nodes": nodes, "edges": edges, "left_out": view.flow.left_out}


@plain.register
def _(verb: Command) -> Any:
    return {"usage": verb.usage, "summary": verb.summary, "example": verb.shell_example}
