"""Every sample of every op, as an eager call and as a program."""

from typing import NamedTuple

import numpy as np

from pten_repl.dialects.pd_op import pd_op
from pten_repl.dialects.pd_op.samples import Sample
from pten_repl.ir.program import Program
from pten_repl.tensors.dense_tensor import DenseTensor
from pten_repl.tensors.desc_tensor import DescTensor, VarDesc


class Case(NamedTuple):
    name: str
    number: int
    sample: Sample
    floats: str = "float32"

    def __str__(self):
        return f"{self.name}-{self.number}-{self.floats}"

    @property
    def op(self):
        return pd_op.ops[self.name]

    def arguments(self):
        return self.sample.arguments(self.floats)

    def eager(self, backend="numpy"):
        """The results that the kernel gives, by their place among all results."""
        arguments = each_tensor(self.arguments(), lambda tensor: tensor.to_backend(backend))
        return self.results(arguments)

    def results(self, arguments):
        results = self.op(*arguments, **self.sample.attrs)
        # Paddle sets the side results of einsum only when it needs a gradient.
        return numbered(results[0] if self.name == "einsum" else results)

    def program(self, places, *, unknown=()):
        """A program that fetches those results, and its inputs. `unknown` axes lose their size."""
        program, inputs = Program(), {}

        def described(tensor):
            name = f"in{len(inputs)}"
            inputs[name] = tensor
            hidden = unknown if tensor.ndim > 1 else ()
            dims = [-1 if axis in hidden else dim for axis, dim in enumerate(tensor.shape)]
            return DescTensor(VarDesc(name, dims, tensor.dtype))

        with program.builder():
            arguments = each_tensor(self.arguments(), described)
            results = self.results(arguments)
            for col, place in enumerate(places):
                pd_op.fetch(results[place], name=f"out{col}", col=col)
        return program, inputs


def cases_of(name, floats="float32"):
    found = [Case(name, k, sample, floats) for k, sample in enumerate(pd_op.ops[name].samples)]
    return [
        case
        for case in found
        if floats == "float32" or any(t.dtype == floats for t in tensors_of(case.arguments()))
    ]


SAMPLED = [name for name, op in pd_op.ops.items() if op.samples]


def each_tensor(thing, change):
    if isinstance(thing, list):
        return [each_tensor(member, change) for member in thing]
    return change(thing) if isinstance(thing, DenseTensor) else thing


def tensors_of(arguments):
    found = []
    each_tensor(arguments, found.append)
    return found


def numbered(results):
    return {
        f"{index}.{member}": tensor
        for index, result in enumerate(results if isinstance(results, tuple) else [results])
        for member, tensor in enumerate(result if isinstance(result, list) else [result])
        if tensor is not None
    }


def assert_matches(got, want, what, tolerance=None):
    """The same shape and dtype; floats agree to a few units in the last place of the largest."""
    got, want = np.asarray(got), np.asarray(want)
    assert (got.shape, got.dtype) == (want.shape, want.dtype), what
    if got.dtype.kind in "biu":
        np.testing.assert_array_equal(got, want, err_msg=what)
        return
    # Paddle holds most attributes as float32, even for float64 tensors.
    tolerance = tolerance or (1e-6 if got.dtype in (np.float64, np.complex128) else 1e-5)
    got, want = got.astype(np.complex128), want.astype(np.complex128)
    scale = np.median(np.abs(want[np.isfinite(want) & (want != 0)]).tolist() or [0])
    np.testing.assert_allclose(got, want, tolerance, tolerance * max(scale, 0.1), err_msg=what)
