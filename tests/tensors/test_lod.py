import random

import numpy as np
import pytest

from pten_repl.ir.diagnostics import PtenError
from pten_repl.tensors.dense_tensor import DenseTensor, tensor


def random_nesting(rng, levels, numbers):
    if levels < 0:
        return next(numbers)
    return [random_nesting(rng, levels - 1, numbers) for _ in range(rng.choice((0, 1, 2, 3, 3)))]


def ragged_samples():
    rng = random.Random(0)
    for _ in range(300):
        levels = rng.randint(1, 3)
        nested = random_nesting(rng, levels, iter(range(1000)))
        yield rng, nested, DenseTensor.from_nested(nested, levels, "int64")


def paths(nested, path=()):
    """Each row's position at each level above it."""
    if not isinstance(nested, list):
        return {nested: path[:-1]}
    return {k: v for at, item in enumerate(nested) for k, v in paths(item, (*path, at)).items()}


def test_offsets_lengths_and_lists_agree():
    words = DenseTensor.from_nested([[[1, 2], []], [], [[3, 4, 5]]], levels=2)
    assert words.lod == ((0, 2, 2, 3), (0, 2, 2, 5))
    assert words.lod_lengths == [[2, 0, 1], [2, 0, 3]]
    assert words.with_lod().with_lod(lengths=[[2, 0, 1], [2, 0, 3]]).meta == words.meta


def test_slicing_sequences_is_slicing_the_lists():
    for rng, nested, ragged in ragged_samples():
        start, stop = rng.randint(-4, 4), rng.randint(-4, 4)
        assert ragged.to_nested() == nested
        assert ragged.sequences(start, stop).to_nested() == nested[start:stop]
        assert ragged.sequences(start, stop).meta.valid()
        assert [ragged.sequence(at).to_nested() for at in range(len(nested))] == nested


def test_sliced_rows_stay_grouped_as_they_were():
    for rng, nested, ragged in ragged_samples():
        assert ragged[:].lod == ragged[...].lod == ragged[::-1][::-1].lod == ragged.lod
        ends = [rng.choice((None, rng.randint(-9, 9))) for _ in range(2)]
        part = ragged[slice(*ends, rng.choice((1, 1, 2, 3, -1, -2)))]
        assert part.meta.valid()
        before, after = paths(nested), paths(part.to_nested())
        for depth in range(1, len(ragged.lod) + 1):
            pairs = {(before[row][:depth], after[row][:depth]) for row in after}
            assert len(pairs) == len(dict(pairs)) == len({new for _, new in pairs})


def test_a_row_slice_cuts_the_sequences_at_its_ends():
    ragged = tensor(np.zeros((6, 2)), [[0, 2, 2, 5, 6]])
    assert ragged[1:4].lod == ((0, 1, 1, 3),)
    assert (ragged[:2].lod, ragged[2:].lod) == (((0, 2),), ((0, 0, 3, 4),))


def test_the_lod_stays_exactly_when_the_rows_do():
    ragged = tensor(np.zeros((3, 3, 3, 3)), [[0, 1, 3]])
    kept = (
        ragged[:, 0],
        ragged[..., 1],
        ragged[:, [0, 1]],
        ragged[:, 0, :, 0],
        ragged.reshape(3, -1),
    )
    lost = ragged[0], ragged[None], ragged[[2, 0, 1]], ragged[:, 0, :, [0, 1, 2]], ragged.T
    assert {view.lod for view in (*kept, ragged.transpose(0, 2, 1, 3))} == {ragged.lod}
    assert {view.lod for view in (*lost, ragged[..., 0, :, :, :], ragged.reshape(9, 9))} == {()}


@pytest.mark.parametrize(
    ("lod", "message"),
    [
        ([[0, 2, 4]], "ends at 4, but the tensor has 5 rows"),
        ([[2, 3]], r"as offsets they are \[\[0, 2, 5\]\]"),
        ([[0, 4, 3, 5]], "falls from 4 to 3 at position 2"),
        ([[0, 3], [0, 2, 5]], "level 0 ends at 3, but level 1 has 2 sequences"),
        ([0, 2, 5], "a list of levels"),
        ([[0, 2.5, 5]], "integers"),
        ([[0, 1]] * 300, "deeper than the limit"),
    ],
)
def test_a_bad_lod_is_refused_with_its_numbers(lod, message):
    with pytest.raises(PtenError, match=message):
        tensor(np.zeros(5), lod)


def test_other_misuse_is_named():
    with pytest.raises(PtenError, match="no rows"):
        tensor(1.0, [[0, 1]])
    with pytest.raises(PtenError, match="no LoD"):
        tensor([1]).sequence(0)
    with pytest.raises(IndexError, match="no sequence 1 among 1"):
        tensor([1], [[0, 1]]).sequence(1)
    with pytest.raises(PtenError, match="nest deep enough"):
        DenseTensor.from_nested([[1], [2]], levels=2)


def test_empty_arrays_keep_their_dtype_and_row_shape():
    made = DenseTensor.from_nested([np.ones((0, 3), "float16")] * 2)
    assert (made.dtype, made.shape, made.lod) == ("float16", (0, 3), ((0, 0, 0),))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: DenseTensor.from_nested([[[1, 2], []], [[3]]]), "levels=2"),
        (lambda: DenseTensor.from_nested([np.ones((1, 2)), np.ones((1, 3))]), "differ in shape"),
        (lambda: DenseTensor.from_nested([[1]], levels=0), "not 0"),
        (lambda: DenseTensor.from_nested(5), "deep enough"),
        (lambda: tensor([1, 2]).with_lod([[0, 2]], lengths=[[1, 1]]), "not as both"),
        (lambda: tensor([1, 2], [[0, 2]]).sequence(0.5), "0.5"),
    ],
)
def test_bad_ragged_input_is_explained(call, message):
    with pytest.raises(PtenError, match=message):
        call()
