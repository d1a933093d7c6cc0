import numpy as np
import pytest

from pten_repl.ir.diagnostics import PtenError
from pten_repl.tensors.addressing import Addressing
from pten_repl.tensors.dense_tensor import DenseTensor, tensor
from pten_repl.tensors.meta import DenseTensorMeta

WHOLE = tensor(np.arange(1, 121, dtype=np.int16).reshape(2, 5, 4, 3))
TENSORS = {
    "plain": WHOLE,
    "reversed": WHOLE[::-1, 1:, ::-2].transpose(2, 0, 3, 1),
    "windows": tensor(np.lib.stride_tricks.sliding_window_view(WHOLE.array.ravel()[::2], 4)),
    "interleaved": DenseTensor(WHOLE.allocation, DenseTensorMeta("int16", (3, 4), strides=(3, 2))),
    "scalar": WHOLE[1, 2, 3, 1],
    **{name: WHOLE.to_format(name) for name in ("NHWC", "nChw8c", "FRACTAL_Z", "OIhw2i4o2i")},
}


@pytest.mark.parametrize("name", TENSORS)
def test_addresses_lead_to_the_values_and_back(name):
    view = TENSORS[name]
    whole = DenseTensorMeta("int16", (view.allocation.nbytes // 2,))
    memory, array = DenseTensor(view.allocation, whole).array, view.numpy()
    addressing = Addressing(view.meta, view.storage_format)
    used = set()
    for index in np.ndindex(view.shape):
        address = addressing.locate(index)
        assert memory[address.byte // 2] == array[index]
        used.add(address.byte // 2)
    for slot, value in enumerate(memory):
        index = addressing.index_of(slot - view.meta.offset // 2)
        if slot in used:
            assert array[index] == value
        else:
            assert addressing.is_padding(index) if view.is_blocked else index is None


@pytest.mark.parametrize(
    ("dims", "index", "message"),
    [
        ((2, 3), (0, 3), r"index 3 is outside axis 1 of \[2, 3\]"),
        ((2, 3), 1, "takes 2 numbers"),
        ((2, 3), (0, slice(1)), "integers"),
        ((-1, 3), (0, 0), "dim 0 is unknown"),
    ],
)
def test_a_bad_index_is_refused(dims, index, message):
    with pytest.raises(PtenError, match=message):
        Addressing(DenseTensorMeta("int8", dims)).locate(index)
