import atexit
import shutil
from pathlib import Path

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

MODELS = Path(__file__).parents[2] / "notebooks" / "models"


class Notebook:
    """A real IPython shell. Calling it runs a cell, and gives its value or raises its error."""

    def __init__(self, shell):
        self.shell = shell
        self.variables = shell.user_ns

    def __call__(self, cell):
        result = self.shell.run_cell(cell, store_history=True)
        result.raise_error()
        return result.result

    def shown(self, cell):
        return self(cell)._repr_mimebundle_()["text/plain"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(MODELS, tmp_path / "models")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def notebook(folder, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(folder / "ipython"))
    shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    notebook = Notebook(shell)
    notebook("%load_ext pten_repl\nimport numpy as np, pten_repl as pten")
    yield notebook
    shell.extension_manager.unload_extension("pten_repl")
    shell.restore_sys_module_state()
    atexit.unregister(shell.atexit_operations)  # Each would run a full collection.
    InteractiveShell.clear_instance()
