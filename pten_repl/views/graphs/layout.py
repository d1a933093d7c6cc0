"""Laying out DOT with the engine that pygraphviz bundles."""

import subprocess
import sys

from pten_repl.ir import progress
from pten_repl.ir.diagnostics import PtenError, shortened

TIMEOUT_SECONDS = 60

# In this process the engine would hold the GIL, ignore Ctrl-C and write into the user's cell.
_CHILD = """
import sys, pygraphviz
graph = pygraphviz.AGraph(string=sys.stdin.buffer.read().decode())
sys.stdout.buffer.write(graph.draw(format=sys.argv[1], prog="dot"))
"""


def lay_out(dot: str, image_format: str) -> bytes:
    command = [sys.executable, "-P", "-c", _CHILD, image_format]
    try:
        with progress.reporting(lambda: "laying out the graph"):
            done = subprocess.run(
                command,
                input=dot.encode(),
                capture_output=True,
                timeout=TIMEOUT_SECONDS,
                check=False,
            )
    except subprocess.TimeoutExpired:
        message = f"the graph was not laid out within {TIMEOUT_SECONDS} s"
        raise PtenError(message, hint="draw fewer ops with --limit") from None
    complaints = done.stderr.decode(errors="replace")
    if done.returncode or "Error:" in complaints:  # It may also fail and still draw something.
        last = complaints.strip().rpartition("\n")[2]
        raise PtenError(f"Graphviz could not lay out the graph: {shortened(last, 300)}")
    return done.stdout
