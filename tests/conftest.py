import os
from pathlib import Path

import pytest

from pten_repl.ir.context import IrContext
from pten_repl.ir.diagnostics import PtenError
from pten_repl.tensors.backends import get_backend
from tests.oracles import require


@pytest.fixture(autouse=True)
def context():
    with IrContext() as fresh:
        yield fresh


@pytest.fixture(scope="session")
def shared():
    folder = os.environ.get("PTEN_SHARED")
    return Path(require(folder, "the shared folder, named by $PTEN_SHARED"))


@pytest.fixture(params=["numpy", "cupy"])
def backend(request):
    try:
        get_backend(request.param)
    except PtenError as error:
        pytest.skip(error.message)
    return request.param
