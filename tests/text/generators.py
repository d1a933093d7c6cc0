"""The generators of modules that the benchmarks use. xDSL installs a package named `benchmarks`."""

import runpy
from pathlib import Path

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"

make = runpy.run_path(str(BENCHMARKS / "make_big.py"))["make"]


def jax_dumps():
    return runpy.run_path(str(BENCHMARKS / "jax_dumps.py"))["dumps"]()
