"""`pten lab`: JupyterLab on the user's own copy of the notebooks."""

import importlib.util
import os
import shutil
import sys
from pathlib import Path

from pten_repl.ir.diagnostics import PtenError

TOUR = "01-tour.ipynb"

_PACKAGE = Path(__file__).parent.parent


def bundled_notebooks() -> Path:
    """A wheel carries them inside the package, and a checkout beside it."""
    inside = _PACKAGE / "notebooks"
    return inside if inside.is_dir() else _PACKAGE.parent / "notebooks"


def copy_notebooks(folder: Path) -> None:
    def copy_if_new(source: str, target: str) -> None:
        if not Path(target).exists():
            shutil.copyfile(source, target)

    try:
        shutil.copytree(bundled_notebooks(), folder, copy_function=copy_if_new, dirs_exist_ok=True)
    except OSError as error:
        raise PtenError(f"cannot copy the notebooks: {error}", at=str(folder)) from None


def open_lab(folder: Path) -> None:
    if importlib.util.find_spec("jupyterlab") is None:
        raise PtenError("JupyterLab is not installed", hint="pip install jupyterlab")
    copy_notebooks(folder)
    os.chdir(folder)
    as_root = ["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    os.execv(sys.executable, [sys.executable, "-m", "jupyterlab", *as_root, TOUR])
