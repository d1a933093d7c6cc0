"""Parse, print, verify, clone and build, beside xDSL and MLIR's C++ parser.

    python benchmarks/ir_speed.py [--ops 10000 100000]

Each figure is the least CPU time of several runs. The C++ parser is that of `mlir-opt-19`, which
times itself by the wall clock, so use a quiet machine; it always verifies what it reads. JAX and
`mlir-opt-19` are optional.
"""

import argparse
import gc
import importlib.util
import io
import re
import shutil
import subprocess
import time
import tracemalloc

import numpy as np
from make_big import make
from xdsl.builder import Builder as XdslBuilder
from xdsl.context import Context
from xdsl.dialects import arith, builtin, func, scf
from xdsl.ir import Block as XdslBlock
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.rewriter import InsertPoint

from pten_repl.ir.program import Program
from pten_repl.text.parsing import parse


def best(function, runs):
    times = []
    for _ in range(runs):
        gc.collect()
        start = time.process_time()
        kept = function()
        times.append(time.process_time() - start)
        del kept
    return min(times)


def xdsl_parse(text):
    context = Context(allow_unregistered=True)
    for dialect in (arith.Arith, builtin.Builtin, func.Func, scf.Scf):
        context.load_dialect(dialect)
    return Parser(context, text).parse_module()


def xdsl_print(module, generic):
    Printer(io.StringIO(), print_generic_format=generic).print_op(module)


def cpp_parse(text):
    command = ["mlir-opt-19", "--allow-unregistered-dialect", "--mlir-disable-threading"]
    command += ["--mlir-timing", "--emit-bytecode", "-o", "/dev/null"]
    if not shutil.which(command[0]):
        return None
    reports = [subprocess.run(command, input=text.encode(), capture_output=True) for _ in range(3)]
    if reports[0].returncode:
        return None
    return min(float(re.search(rb"([\d.]+) \(.*Parser", run.stderr)[1]) for run in reports)


def build(count):
    program = Program()
    create = program.builder().create
    value = create("arith.constant", attributes={"value": 1}).result
    for index in range(count):
        if index % 8:
            value = create("arith.addi", [value, value]).result
        else:
            value = create("arith.constant", attributes={"value": index % 100}).result
    return program


def xdsl_build(count):
    block = XdslBlock()
    insert = XdslBuilder(InsertPoint.at_end(block)).insert
    value = insert(arith.ConstantOp(builtin.IntegerAttr(1, builtin.i64))).result
    for index in range(count):
        if index % 8:
            value = insert(arith.AddiOp(value, value)).result
        else:
            value = insert(arith.ConstantOp(builtin.IntegerAttr(index % 100, builtin.i64))).result
    return block


def held_bytes(function):
    gc.collect()
    tracemalloc.start()
    kept = function()
    gc.collect()
    size = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    del kept
    return size


def row(job, ours, theirs, scale, unit, peer="xDSL"):
    if theirs is None:
        print(f"  {job:28}{ours * scale:9.2f} {unit:8}{peer} cannot")
    else:
        beside = f"{peer:5}{theirs * scale:9.2f}{theirs / ours:8.2f}x"
        print(f"  {job:28}{ours * scale:9.2f} {unit:8}{beside}", flush=True)


def compare(job, ours, theirs, count):
    runs = 3 if count < 50_000 else 1
    row(job, best(ours, 3 * runs), best(theirs, runs), 1e6 / count, "µs/op")


def compare_parsing(job, text, count):
    try:
        compare(job, lambda: parse(text, False), lambda: xdsl_parse(text), count)
    except Exception:  # xDSL's errors have no common base.
        row(job, best(lambda: parse(text, False), 5), None, 1e6 / count, "µs/op")


def compare_parsers(form, text, count):
    compare_parsing(f"parse, {form}", text, count)
    ours = best(lambda: parse(text), 3)
    row(f"parse and verify, {form}", ours, cpp_parse(text), 1e6 / count, "µs/op", "C++")


def compare_on_module(text, count, forms):
    ours, theirs = parse(text), xdsl_parse(text)
    for form in forms:
        is_generic = form == "generic"
        compare(
            f"print, {form}",
            lambda is_generic=is_generic: ours.text(generic=is_generic),
            lambda is_generic=is_generic: xdsl_print(theirs, is_generic),
            count,
        )
    compare("verify", ours.verify, theirs.verify, count)
    compare("clone", ours.clone, theirs.clone, count)


def generated(count):
    print(f"make_big.py, {count:,} ops")
    text = make(count)
    compare_parsers("generic", text, count)
    compare_parsers("custom", make(count, custom=True), count)
    compare_on_module(text, count, ["generic", "custom"])
    compare("build", lambda: build(count), lambda: xdsl_build(count), count)
    if count < 50_000:
        sizes = held_bytes(lambda: parse(text)), held_bytes(lambda: xdsl_parse(text))
        row("memory", *sizes, 1 / count, "B/op")


def from_jax():
    from jax_dumps import dumps

    plain, located = (dumps(48, locations)["transformer"] for locations in (False, True))
    count = sum(1 for _ in parse(plain).walk())
    print(f"JAX, the gradient of a transformer, {count:,} ops")
    compare_parsers("generic", plain, count)
    compare_parsers("locations", located, count)
    compare_on_module(plain, count, ["generic"])
    print("JAX, small programs")
    for name, text in dumps(locations=False).items():
        count = sum(1 for _ in parse(text).walk())
        compare_parsing(f"{name}, {count} ops", text, count)


def constants():
    print("One constant")
    rng = np.random.default_rng(0)
    floats = rng.standard_normal(10_000_000).astype(np.float32)
    for job, body, type_ in (
        ("10M f32, hex", f'"0x{floats.tobytes().hex().upper()}"', "10000000xf32"),
        ("1M f32, decimal", f"[{', '.join(map('{:.6e}'.format, floats[: 10**6]))}]", "1000000xf32"),
        ("1M f64, decimal", str((rng.random((1000, 1000)) + 0.5).tolist()), "1000x1000xf64"),
        ("1M i32, decimal", str(rng.integers(-9999, 9999, 10**6).tolist()), "1000000xi32"),
    ):
        text = f'"bench.constant"() {{value = dense<{body}> : tensor<{type_}>}} : () -> ()'
        row(job, best(lambda text=text: parse(text), 3), cpp_parse(text), 1e3, "ms", "C++")


if __name__ == "__main__":
    cli = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    cli.add_argument("--ops", type=int, nargs="*", default=[10_000, 100_000])
    for size in cli.parse_args().ops:
        generated(size)
    if importlib.util.find_spec("jax"):
        from_jax()
    constants()
