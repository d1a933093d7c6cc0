"""LLVM's tools and MLIR's include folder, where they are installed."""

import json
import subprocess
from pathlib import Path

from tests.oracles import require, require_tool

SAMPLES = Path(__file__).parent / "samples"


def mlir_includes():
    prefix = subprocess.check_output([require_tool("llvm-config-19"), "--prefix"], text=True)
    folder = Path(prefix.strip()) / "include"
    require((folder / "mlir/IR/OpBase.td").exists(), "MLIR's include folder")
    return folder


def tblgen_json(path, *include_dirs):
    """None if llvm-tblgen refuses the file."""
    flags = [f"-I{folder}" for folder in include_dirs]
    command = [require_tool("llvm-tblgen-19"), "--dump-json", *flags, path]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return None if done.returncode else json.loads(done.stdout)
