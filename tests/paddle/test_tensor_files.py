import json
import pickle
import struct
import zipfile
from collections import OrderedDict

import numpy as np
import pytest

from pten_repl.ir.diagnostics import PtenError
from pten_repl.paddle.loading import load
from pten_repl.paddle.saving import save
from pten_repl.tensors.dense_tensor import DenseTensor, tensor
from pten_repl.tensors.dtypes import DTYPES
from tests.paddle.recorded import MLP, MODELS, TENSORS, arrays, copied

EXPECTED = arrays(TENSORS / "expected.npz")
EXPECTED["bfloat16"] = EXPECTED["bfloat16"].view(DTYPES["bfloat16"])
LOD = ((0, 2, 3), (0, 2, 4, 7))


def assert_same(got, want):
    assert isinstance(got, DenseTensor)
    assert (got.dtype, got.shape) == (want.dtype, want.shape)
    assert got.numpy().tobytes() == want.tobytes()


@pytest.mark.parametrize("path", sorted(TENSORS.glob("*.tensor")), ids=lambda path: path.stem)
def test_paddles_streams_are_read_and_written_byte_for_byte(path, tmp_path):
    assert_same(load(path), EXPECTED[path.stem])
    save(load(path), tmp_path / "copy.tensor")
    assert (tmp_path / "copy.tensor").read_bytes() == path.read_bytes()


def test_a_stream_has_its_lod(tmp_path):
    path = MODELS / "v2/sequence_lod/two_levels.tensor"
    assert load(path).lod == LOD
    save(load(path), tmp_path / "copy")
    assert (tmp_path / "copy").read_bytes() == path.read_bytes()


def test_weights_without_their_program_are_numbered(tmp_path):
    folder = copied(MLP, tmp_path)
    (folder / "model.json").unlink()
    assert_same(
        load(folder / "model.pdiparams")["tensor1"], load(MLP).weights["linear_0.w_0"].array
    )


@pytest.mark.parametrize("suffix", [".npz", ".safetensors", ".npy", ".tensor"])
@pytest.mark.parametrize("dtype", DTYPES.values(), ids=str)
def test_every_dtype_survives_every_format(tmp_path, suffix, dtype):
    array, path = np.arange(600).reshape(3, 200).astype(dtype).T, tmp_path / f"t{suffix}"
    save(array, path)
    loaded = load(path)
    assert_same(loaded["out0"] if isinstance(loaded, dict) else loaded, array)


@pytest.mark.parametrize("suffix", [".npz", ".safetensors"])
def test_archives_keep_names_order_and_lod(tmp_path, suffix):
    rows = tensor(np.arange(7.0), lod=LOD)
    given = {"z/词": np.zeros((0, 3), np.int8), "file": rows, "allow_pickle": np.array(2.5)}
    save(given, tmp_path / f"t{suffix}")
    loaded = load(tmp_path / f"t{suffix}")
    assert list(loaded) == list(given)
    assert loaded["file"].lod == LOD
    for name, array in given.items():
        assert_same(loaded[name], np.asarray(array))


def test_numpy_reads_a_list_as_out0_and_so_on(tmp_path):
    blocked = tensor(np.arange(40, dtype=np.float32).reshape(1, 5, 2, 4)).to_format("nChw8c")
    save([blocked, np.eye(2)], tmp_path / "out.npz")
    found = arrays(tmp_path / "out.npz")
    assert list(found) == ["out0", "out1"]
    assert_same(blocked, found["out0"])


def test_numpys_other_spellings_are_read(tmp_path):
    array = np.arange(6, dtype=np.float32).reshape(2, 3)
    np.savez_compressed(
        tmp_path / "t.npz", big=array.astype(">f4"), fortran=np.asfortranarray(array)
    )
    for loaded in load(tmp_path / "t.npz").values():
        assert_same(loaded, array)


@pytest.mark.parametrize(
    ("thing", "name", "cause"),
    [
        (tensor(np.arange(7.0), lod=LOD), "t.npy", "no place for this tensor's LoD"),
        ({"a": np.eye(2)}, "t.npy", "only .npz and .safetensors"),
        ({"a": "text"}, "t.npz", "cannot save 'a'"),
        (np.eye(2), "t.json", "a tensor cannot be saved as .json"),
        (DenseTensor.uninitialized([2], "float32"), "t.npy", "uninitialised"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(tmp_path, thing, name, cause):
    with pytest.raises(PtenError, match=cause):
        save(thing, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_an_array_of_objects_is_not_unpickled(tmp_path):
    np.save(tmp_path / "t.npy", np.array([{}], object))
    with pytest.raises(PtenError, match=r"t\.npy: error: .* Python objects"):
        load(tmp_path / "t.npy")


def test_a_shape_beyond_the_file_is_refused_before_any_allocation(tmp_path):
    header = {"descr": "<f8", "fortran_order": False, "shape": (2**20, 2**20)}
    with zipfile.ZipFile(tmp_path / "t.npz", "w") as archive, archive.open("x.npy", "w") as file:
        np.lib.format.write_array_header_1_0(file, header)
    with pytest.raises(PtenError, match=r"t\.npz: error: .* 'x' takes 8,796,093,022,208 bytes"):
        load(tmp_path / "t.npz")


@pytest.mark.parametrize(
    ("entry", "size", "cause"),
    [
        ({"shape": [2], "data_offsets": [0, 8]}, 4, "cut short"),
        ({"shape": [3], "data_offsets": [0, 8]}, 8, r"8 bytes for float32\[3\]"),
        ({"shape": [2], "data_offsets": [0, 8]}, 9, "1 byte left over"),
        ({"shape": [-2, -1], "data_offsets": [0, 8]}, 8, "not sizes"),
    ],
)
def test_damaged_safetensors_are_refused(tmp_path, entry, size, cause):
    header = json.dumps({"x": {"dtype": "F32", **entry}}).encode()
    (tmp_path / "t.safetensors").write_bytes(struct.pack("<Q", len(header)) + header + bytes(size))
    with pytest.raises(PtenError, match=cause):
        load(tmp_path / "t.safetensors")


def test_paddles_state_dict():
    state = load(TENSORS / "state.pdparams")
    assert list(state) == list(EXPECTED)
    for name, array in EXPECTED.items():
        assert_same(state[name], array)


def test_paddles_nested_pickle():
    content = load(TENSORS / "nested.pdparams")
    assert content["epoch"] == 3
    assert_same(content["nested"][0], EXPECTED["float32"])


class Calls:
    def __init__(self, function, *arguments):
        self.reduced = function, arguments

    def __reduce__(self):
        return self.reduced


def unpickled(tmp_path, content, protocol=4):
    (tmp_path / "t.pdparams").write_bytes(pickle.dumps(content, protocol))
    return load(tmp_path / "t.pdparams")


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
def test_pickles_of_every_protocol(tmp_path, protocol):
    array = np.asfortranarray(np.arange(6.0).reshape(2, 3))
    content = OrderedDict(a=array, empty=np.zeros((0, 2)), step=np.int64(4))
    content["lod"] = Calls(eval, "data", {"data": array})
    content |= {"big@@.0": array[0], "big@@.1": array[1]}
    cut = {"OriginShape": (2, 3), "slices": ["big@@.0", "big@@.1"]}
    loaded = unpickled(tmp_path, content | {"UnpackBigParamInfor@@": {"big": cut}}, protocol)
    assert (list(loaded), loaded["step"]) == (["a", "empty", "step", "lod", "big"], 4)
    for name in ("a", "lod", "big"):
        assert_same(loaded[name], array)


def test_a_pickle_that_names_anything_else_runs_nothing(tmp_path):
    mark = tmp_path / "ran"
    for call, named in [
        (Calls(open, str(mark), "w"), "io.open"),
        (Calls(eval, f"open({str(mark)!r}, 'w')"), "eval of"),
        (Calls(np.load, str(mark)), "numpy.load"),
        (np.array([None]), "not of numbers"),
    ]:
        with pytest.raises(PtenError, match=rf"t\.pdparams: error: .*{named}"):
            unpickled(tmp_path, {"w": call})
    assert not mark.exists()


def test_a_pickle_that_repeats_or_holds_itself_is_quick(tmp_path):
    doubled, looped = [1], []
    for _ in range(100):
        doubled = [doubled, doubled]
    assert len(unpickled(tmp_path, doubled)) == 2
    looped.append(looped)
    with pytest.raises(PtenError, match="nests deeper than 256"):
        unpickled(tmp_path, looped)


@pytest.mark.parametrize("field", [b"\x8e", b"\x96", b"\x95", b"Nr"])
def test_a_pickles_length_beyond_the_file_is_refused(tmp_path, field):
    (tmp_path / "t.pdparams").write_bytes(b"\x80\x05" + field + struct.pack("<Q", 2**36 - 1) + b".")
    with pytest.raises(PtenError, match=r"cut short|beyond the file"):
        load(tmp_path / "t.pdparams")
