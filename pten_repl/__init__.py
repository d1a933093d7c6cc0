"""A notebook workbench for tensor compilers. In IPython, start with `%load_ext pten_repl`.

Each public name is imported when it is first used, so a script pays only for what it needs, and
all but the views work where IPython, rich and Graphviz are not installed.
"""

import contextlib
import importlib
from typing import Any

from pten_repl.ir import collector, services

_PUBLIC = {
    "define.annotations": "Tensor",
    "define.attaching": "directive infer kernel syntax verifier",
    "define.declaring": "declare",
    "define.spec": "DialectSpec",
    "dialects.pd_op": "pd_op",
    "execute.running": "run",
    "execute.sitting": "Sitting",
    "ir": "attributes traits types",
    "ir.abstract": "AbstractAttribute AbstractType",
    "ir.builder": "Builder",
    "ir.context": "IrContext current_context",
    "ir.definitions": "OpDef Trait",
    "ir.diagnostics": "PtenError",
    "ir.dialect": "Dialect",
    "ir.operation": "Block Operation Region Value",
    "ir.program": "Program",
    "ir.storage": "AttributeStorage StorageManager TypeId TypeStorage",
    "ir.uniqued": "Attribute AttributeManager Type TypeManager",
    "paddle.addressing": "find_value",
    "paddle.cutting": "cut",
    "paddle.loading": "load",
    "paddle.saving": "save",
    "paddle.summary": "summary",
    "shell.magics": "load_ipython_extension unload_ipython_extension",
    "tensors.allocation": "Allocation",
    "tensors.dense_tensor": "DenseTensor tensor",
    "tensors.desc_tensor": "DescTensor VarDesc",
    "tensors.meta": "DataLayout DenseTensorMeta",
    "tensors.statistics": "stats",
    "tensors.storage_properties": "NPUStorageProperties OneDNNStorageProperties StorageProperties",
    "text.parsing": "parse parse_attribute parse_type",
    "views.graphs.graph": "graph",
    "views.showing": "doc show",
    "views.storage.census": "storage",
    "views.tensors.metadata": "meta",
    "views.tensors.slicer": "slicer",
}
_HOMES = {name: module for module, names in _PUBLIC.items() for name in names.split()}
__all__ = sorted(_HOMES)

services.to_text.provide("pten_repl.text.printing:to_text")
services.install_builtin.provide("pten_repl.dialects.registry:install")
services.builtin_names.provide("pten_repl.dialects.registry:names")
services.tensor_operator.provide("pten_repl.dialects.pd_op.operators:apply_operator")
services.describe.provide("pten_repl.views.showing:renderable")
services.mime_bundle.provide("pten_repl.views.showing:mime_bundle")
services.cell_name.provide(str)
services.watch_progress.provide(contextlib.nullcontext)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    with collector.paused_collector():
        home = importlib.import_module(f"{__name__}.{_HOMES[name]}")
    found = getattr(home, name, None) or importlib.import_module(f"{home.__name__}.{name}")
    globals()[name] = found
    return found


def __dir__() -> list[str]:
    return __all__
