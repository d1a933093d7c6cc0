"""Export many small programs, each of a few of Paddle's public layers or functions.

    python make_zoo.py OUT_DIR [NAME...]

Each folder is laid out as make_models.py's are. Run under Paddle 2, this reaches the legacy name
of nearly every op. What a version of Paddle cannot export is reported and left out.
"""

import shutil
import sys
import warnings
from pathlib import Path

import numpy as np
import paddle
from make_models import PIR, normal, save_arrays
from paddle import nn, static
from zoo_control_flow import CONTROL_FLOW
from zoo_functions import FUNCTIONS
from zoo_legacy import LEGACY
from zoo_operands import image, ints, rows, volume

PLAIN = FUNCTIONS | CONTROL_FLOW | ({} if PIR else LEGACY)
LAYERS = {
    "conv1d": (lambda: nn.Conv1D(12, 6, 3, 2, 1), rows),
    "conv2d": (lambda: nn.Conv2D(4, 6, 3, padding="SAME", dilation=1, groups=2), image),
    "conv2d_nhwc": (lambda: nn.Conv2D(6, 6, 2, dilation=2, groups=6, data_format="NHWC"), image),
    "conv3d": (lambda: nn.Conv3D(2, 3, 2, padding=1), volume),
    "conv1d_transpose": (lambda: nn.Conv1DTranspose(12, 4, 3, 2), rows),
    "conv2d_transpose": (lambda: nn.Conv2DTranspose(4, 4, 3, 2, 1, 1, groups=4), image),
    "conv3d_transpose": (lambda: nn.Conv3DTranspose(2, 3, 2, 2), volume),
    "batch_norm1d": (lambda: nn.BatchNorm1D(12), rows),
    "batch_norm_nhwc": (lambda: nn.BatchNorm2D(6, data_format="NHWC"), image),
    "batch_norm3d": (lambda: nn.BatchNorm3D(2), volume),
    "group_norm": (lambda: nn.GroupNorm(2, 4), image),
    "instance_norm": (lambda: nn.InstanceNorm2D(4), image),
    "layer_norm": (lambda: nn.LayerNorm([6, 6]), image),
    "local_response_norm": (lambda: nn.LocalResponseNorm(3), image),
    "prelu": (lambda: nn.Sequential(nn.PReLU(4), nn.PReLU()), image),
    "embedding": (lambda: nn.Embedding(9, 4, padding_idx=2), lambda x: ints(x, 9)),
    "gru": (lambda: nn.GRU(12, 5, 2, "bidirect"), rows),
    "simple_rnn": (lambda: nn.SimpleRNN(12, 5, activation="relu"), rows),
    "lstm_lengths": (lambda: nn.LSTM(12, 5), lambda x: (rows(x), None, ints(x[:, 0], 11) + 1)),
    "lstm_cell": (lambda: nn.LSTMCell(144, 5), lambda x: x),
    "cell_loop": (lambda: nn.RNN(nn.GRUCell(12, 5)), rows),
    "bilinear_layer": (lambda: nn.Bilinear(5, 4, 3), lambda x: (x[:, :5], x[:, 5:9])),
    "transformer": (
        lambda: nn.Transformer(12, 2, 1, 1, 16, normalize_before=True),
        lambda x: (rows(x), rows(-x), None, paddle.triu(paddle.full([12, 12], -1e9), 1)),
    ),
}
if PIR:  # Paddle 2.6 cannot run its own export of it.
    LAYERS["rrelu"] = nn.RReLU, image


class Applied(nn.Layer):
    def __init__(self, name):
        super().__init__()
        make, self.prepare = LAYERS.get(name, (lambda: None, PLAIN.get(name)))
        self.layer = make()

    def forward(self, x):
        out = self.prepare(x)
        if self.layer is not None:
            out = self.layer(*out) if isinstance(out, tuple) else self.layer(out)
        return out


def export(folder, net, feeds, shapes):
    for key, parameter in net.named_parameters():
        drawn = (0.3 * normal(key, *parameter.shape)).astype(parameter.numpy().dtype)
        parameter.set_value(np.abs(drawn) + 0.5 if "variance" in key else drawn)
    net.eval()
    prefix = str(folder / "model")
    specs = [static.InputSpec(shapes[key], feed.dtype.name, key) for key, feed in feeds.items()]
    paddle.jit.save(paddle.jit.to_static(net, specs, full_graph=True), prefix)
    paddle.enable_static()
    exe = static.Executor(paddle.CPUPlace())
    with static.scope_guard(static.Scope()):
        program, _, fetches = static.load_inference_model(prefix, exe)
        if PIR:
            (folder / "model.pir.txt").write_text(str(program))
        save_arrays(folder, feeds, exe.run(program, feed=feeds, fetch_list=fetches))


def export_applied(folder, name):
    export(folder, Applied(name), {"x": normal("x", 3, 144)}, {"x": [None, 144]})


def export_each(export_one, names):
    warnings.simplefilter("ignore")
    for name in sys.argv[2:] or names:
        folder = Path(sys.argv[1], name)
        try:
            with paddle.utils.unique_name.guard():
                export_one(folder, name)
        except Exception as error:
            shutil.rmtree(folder, ignore_errors=True)
            print(f"Paddle cannot export {name}: {' '.join(str(error).split())[-200:]}")
        paddle.disable_static()


if __name__ == "__main__":
    export_each(export_applied, [*PLAIN, *LAYERS])
