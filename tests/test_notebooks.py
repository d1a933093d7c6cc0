"""The notebooks, in a real kernel."""

import copy
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat.v4 import new_code_cell, new_notebook

FOLDER = Path(__file__).parent.parent / "notebooks"


def execute(notebook, kernel_name="python3", **options):
    resources = {"metadata": {"path": str(FOLDER)}}
    NotebookClient(notebook, kernel_name=kernel_name, resources=resources, **options).execute()
    return [cell.outputs for cell in notebook.cells if cell.cell_type == "code"]


def notebook_of(*cells):
    return new_notebook(cells=[new_code_cell(cell) for cell in cells])


@pytest.mark.parametrize("times", [1, 2])
@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.ipynb")), ids=lambda path: path.name)
def test_each_cell_runs_and_runs_again(path, times):
    notebook = nbformat.read(path, as_version=4)
    cells = [copy.deepcopy(cell) for cell in notebook.cells for _ in range(times)]
    for index, cell in enumerate(cells):
        cell.id = str(index)
    notebook.cells = cells
    outputs = [output for cell in execute(notebook) for output in cell]
    assert not [output for output in outputs if output.get("name") == "stderr"]
    pages = [output.data.get("text/html", "") for output in outputs if "data" in output]
    assert sum("data:image/svg+xml" in page for page in pages) >= 5 * times


def test_an_error_names_its_cell_has_no_traceback_and_stops_the_run():
    bad = "%%pten ir prog\n%a = arith.constant 1 : i32\n%b = arith.addy %a, %a : i32"
    notebook = notebook_of("%load_ext pten_repl", bad, "print('too far')")
    with pytest.raises(CellExecutionError):
        execute(notebook)
    (error,) = notebook.cells[1].outputs
    shown = "\n".join(error.traceback)
    assert error.ename == "PtenError"
    assert "In[2]:3:6" in shown
    assert "did you mean" in shown
    assert "Traceback" not in shown
    assert not notebook.cells[2].outputs


def test_the_kernelspec_preloads_the_extension():
    (outputs,) = execute(notebook_of("%pten backend"), kernel_name="pten")
    assert "numpy" in outputs[0].data["text/html"]


def test_long_work_shows_progress_and_then_clears_it():
    slow = """import time, pten_repl as pten
pten.kernel("pd_op.relu")(lambda xp, x: time.sleep(1.6) or x)"""
    cells = "%load_ext pten_repl", slow, "%pten op pd_op.relu [1.0]"
    progress, result = execute(notebook_of(*cells))[2]
    assert (progress.output_type, progress.data["text/plain"]) == ("display_data", "")
    assert "pd_op.relu" in result.data["text/plain"]
