"""Outside tools that tests compare with. A missing one skips its tests, except in CI."""

import importlib
import importlib.util
import os
import shutil

import pytest


def require(found, what):
    if found:
        return found
    if os.environ.get("PTEN_REQUIRE_ORACLES"):
        pytest.fail(f"missing: {what}")
    return pytest.skip(f"needs {what}")


def require_tool(name):
    return require(shutil.which(name), f"{name} on PATH")


def require_module(name):
    require(importlib.util.find_spec(name), f"the Python package {name}")
    return importlib.import_module(name)


def paddle_python(major):
    """The interpreter of an environment that holds that major version of Paddle."""
    variable = f"PTEN_PADDLE{major}_PYTHON"
    return require(os.environ.get(variable), f"Paddle {major}, named by ${variable}")
