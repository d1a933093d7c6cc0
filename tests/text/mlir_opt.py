"""MLIR itself, as the judge of what a text means."""

import subprocess

from tests.oracles import require_tool


def mlir_opt(text, *options):
    """What `mlir-opt` prints, or an AssertionError with its complaint."""
    command = [require_tool("mlir-opt-19"), "--allow-unregistered-dialect", *options]
    done = subprocess.run(command, input=text.encode(), capture_output=True)
    assert done.returncode == 0, done.stderr.decode()[:2000]
    return done.stdout.decode()


def judged(text, *options):
    """The text in MLIR's own generic form, which is equal for equal modules."""
    return mlir_opt(text, "--mlir-print-op-generic", *options)
