"""Tiny models of well-known designs, written as their users write them.

In a shape, a negative number is a dim that the export leaves open, with its size in the test.
"""

import math

import paddle
import paddle.nn.functional as F
from make_models import PIR
from paddle import nn

ARCHITECTURES = {}


def takes(**inputs):
    """Each input is a shape of float32, or a shape, a dtype and, for integers, their bound."""

    def register(cls):
        specs = {k: v if isinstance(v, tuple) else (v, "float32") for k, v in inputs.items()}
        ARCHITECTURES[cls.__name__.lower()] = cls, specs
        return cls

    return register


class Attention(nn.Layer):
    def __init__(self, width=8, heads=2):
        super().__init__()
        self.heads, self.width = heads, width
        self.qkv, self.out = nn.Linear(width, 3 * width), nn.Linear(width, width)

    def forward(self, x, bias=None, past=None):
        n, depth = paddle.shape(x)[1], self.width // self.heads
        q, k, v = self.qkv(x).reshape([-1, n, 3, self.heads, depth]).transpose([2, 0, 3, 1, 4])
        if past is not None:
            k, v = paddle.concat([past[0], k], 2), paddle.concat([past[1], v], 2)
        scores = q.matmul(k, transpose_y=True) * depth**-0.5
        weights = F.softmax(scores if bias is None else scores + bias)
        return self.out((weights @ v).transpose([0, 2, 1, 3]).flatten(2)), k, v


@takes(x=[-2, 3, -8, -12])
class ViT(nn.Layer):
    def __init__(self):
        super().__init__()
        self.patches = nn.Conv2D(3, 8, 4, 4)
        self.token = self.create_parameter([1, 1, 8])
        self.position = self.create_parameter([1, 8, 4, 4])
        self.norm, self.attention, self.head = nn.LayerNorm(8, 1e-6), Attention(), nn.Linear(8, 5)

    def forward(self, x):
        x = self.patches(x)
        x = x + F.interpolate(self.position, paddle.shape(x)[2:], mode="bicubic")
        x = x.flatten(2).transpose([0, 2, 1])
        x = paddle.concat([self.token.expand([paddle.shape(x)[0], -1, -1]), x], 1)
        return self.head(F.gelu(x + self.attention(self.norm(x))[0])[:, 0])


@takes(x=[-2, 4, 4, 8])
class Swin(nn.Layer):
    def __init__(self):
        super().__init__()
        self.attention, self.merge = Attention(), nn.Linear(32, 4, bias_attr=False)
        self.table = self.create_parameter([9, 2])
        grid = paddle.stack(paddle.meshgrid([paddle.arange(2)] * 2)).flatten(1)
        offsets = grid.unsqueeze(2) - grid.unsqueeze(1) + 1
        self.register_buffer("index", offsets[0] * 3 + offsets[1])

    def windows(self, x):
        c = x.shape[-1]
        return x.reshape([-1, 2, 2, 2, 2, c]).transpose([0, 1, 3, 2, 4, 5]).reshape([-1, 4, c])

    def forward(self, x):
        regions = paddle.zeros([1, 4, 4, 1])
        regions[:, -2:-1, :, :] = 1
        regions[:, :, -1:, :] += 2
        regions = self.windows(regions).squeeze(-1)
        mask = -100 * (regions.unsqueeze(1) != regions.unsqueeze(2)).astype("float32")
        bias = paddle.index_select(self.table, self.index.flatten()).reshape([4, 4, 2])
        bias = bias.transpose([2, 0, 1]) + mask.unsqueeze(1).tile([paddle.shape(x)[0], 1, 1, 1])
        y = self.attention(self.windows(paddle.roll(x, (-1, -1), (1, 2))), bias)[0]
        y = y.reshape([-1, 2, 2, 2, 2, 8]).transpose([0, 1, 3, 2, 4, 5]).reshape([-1, 4, 4, 8])
        y = x + paddle.roll(y, (1, 1), (1, 2))
        return self.merge(paddle.concat([y[:, i::2, j::2] for i in (0, 1) for j in (0, 1)], -1))


@takes(ids=([-2, -3], "int64", 11), keys=[-2, 2, -4, 4], values=[-2, 2, -4, 4])
class GPT(nn.Layer):
    def __init__(self):
        super().__init__()
        self.words, self.places = nn.Embedding(11, 8), nn.Embedding(32, 8)
        self.attention, self.norm = Attention(), nn.LayerNorm(8)

    def forward(self, ids, keys, values):
        n, past = paddle.shape(ids)[-1], paddle.shape(keys)[-2]
        x = self.words(ids) + self.places(paddle.arange(past, past + n, dtype="int64"))
        seen = paddle.tril(paddle.ones([past + n, past + n], "bool"))[past:]
        bias = paddle.where(seen, 0.0, paddle.finfo(paddle.float32).min).astype("float32")
        y, keys, values = self.attention(self.norm(x), bias, (keys, values))
        return paddle.matmul(F.gelu(x + y, True), self.words.weight, False, True), keys, values


@takes(ids=([-2, -5], "int32", 11))
class Llama(nn.Layer):
    def __init__(self):
        super().__init__()
        self.words, self.qk, self.up = nn.Embedding(11, 8), nn.Linear(8, 12), nn.Linear(8, 16)
        self.gain = self.create_parameter([8])

    def forward(self, ids):
        x = self.words(ids)
        x = x * paddle.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-6) * self.gain
        rates = 1 / 10000 ** (paddle.arange(0, 4, 2, dtype="float32") / 4)
        angles = paddle.einsum("i,j->ij", paddle.arange(ids.shape[1], dtype="float32"), rates)
        angles = paddle.concat([angles, angles], -1)[None, :, None, :]
        h = self.qk(x).reshape([0, 0, 3, 4])
        h = h * angles.cos() + paddle.concat([-h[..., 2:], h[..., :2]], -1) * angles.sin()
        q, k = paddle.split(h, [2, -1], 2)
        scores = paddle.einsum("bqhd,bkhd->bhqk", q, k.repeat_interleave(2, 2))
        scores += paddle.triu(paddle.full_like(scores, float("-inf")), 1)
        gate, up = self.up(F.softmax(scores).mean(1) @ x).chunk(2, -1)
        return F.silu(gate) * up


@takes(source=([-2, -5], "int64", 9), target=([-2, -4], "int64", 9))
class Translator(nn.Layer):
    def __init__(self):
        super().__init__()
        self.words, self.core = nn.Embedding(9, 8, 0), nn.Transformer(8, 2, 2, 2, 8, 0.1, "gelu")

    def forward(self, source, target):
        padding = (source != 0).unsqueeze([1, 2])
        causal = self.core.generate_square_subsequent_mask(paddle.shape(target)[1])
        x, y = self.words(source) * math.sqrt(8), self.words(target)
        return F.log_softmax(self.core(x, y, padding, causal, padding))


@takes(ids=([-3, 5], "int64", 9), lengths=([-3], "int64", 5))
class Seq2Seq(nn.Layer):
    def __init__(self):
        super().__init__()
        self.words, self.encoder = nn.Embedding(9, 4), nn.GRU(4, 3, direction="bidirect")
        self.cell, self.out = nn.GRUCell(10, 6), nn.Linear(6, 9)

    def forward(self, ids, lengths):
        memory, last = self.encoder(self.words(ids), sequence_length=lengths + 1)
        mask = F.sequence_mask(lengths + 1, paddle.shape(ids)[1], "float32")
        state, word, said = paddle.concat([last[0], last[1]], -1), ids[:, 0], []
        for _ in range(lengths.max() + 1):
            scores = paddle.bmm(memory, state.unsqueeze(2)).squeeze(2) + (mask - 1) * 1e9
            context = (F.softmax(scores).unsqueeze(2) * memory).sum(1)
            _, state = self.cell(paddle.concat([self.words(word), context], 1), state)
            word = self.out(state).argmax(-1)
            said.append(word)
        return paddle.stack(said, 1), state


@takes(state=[2, 6])
class BeamSearch(nn.Layer):
    def __init__(self):
        super().__init__()
        self.words, self.cell, self.out = nn.Embedding(7, 4), nn.GRUCell(4, 6), nn.Linear(6, 7)
        self.decoder = nn.BeamSearchDecoder(self.cell, 0, 1, 3, self.words, self.out)

    def forward(self, state):
        return nn.dynamic_decode(self.decoder, state, max_step_num=4)[0]


if PIR:  # Paddle 3.3 cannot export it.
    del ARCHITECTURES["beamsearch"]


@takes(x=[-2, -5, 4], lengths=([-2], "int64", 5))
class Tagger(nn.Layer):
    def __init__(self):
        super().__init__()
        self.lstm, self.out = nn.LSTM(4, 3, 2, "bidirect", dropout=0.2), nn.Linear(6, 5)
        self.crf = paddle.text.ViterbiDecoder(self.create_parameter([5, 5]))
        self.transitions = self.crf.transitions

    def forward(self, x, lengths):
        return self.crf(self.out(self.lstm(x, sequence_length=lengths + 1)[0]), lengths + 1)


@takes(x=[-2, 3, -17])
class TCN(nn.Layer):
    def __init__(self):
        super().__init__()
        self.first = nn.utils.weight_norm(nn.Conv1D(3, 4, 3, padding=4, dilation=2))
        self.second = nn.Conv1D(4, 8, 3, padding=1, padding_mode="circular", groups=2)
        self.rest = nn.Sequential(
            nn.GLU(1), nn.Pad1D([2, 0], "replicate"), nn.InstanceNorm1D(4), nn.Dropout(),
            nn.AvgPool1D(3, 2, ceil_mode=True), nn.AdaptiveMaxPool1D(3), nn.Flatten(),
        )  # fmt: skip

    def forward(self, x):
        return self.rest(self.second(self.first(x)[:, :, :-4]))


@takes(x=[-1, 2, 4, 6, 6])
class VNet(nn.Sequential):
    def __init__(self):
        super().__init__(
            nn.Conv3D(2, 4, (1, 3, 3), padding=(0, 1, 1)), nn.InstanceNorm3D(4), nn.PReLU(4),
            nn.MaxPool3D((1, 2, 2)), nn.Dropout3D(), nn.Conv3DTranspose(4, 2, 3, 2, 1, 1),
            nn.Upsample(scale_factor=1.5, mode="trilinear", data_format="NCDHW"),
            nn.AdaptiveAvgPool3D((2, 2, 3)), nn.Softmax(1),
        )  # fmt: skip


@takes(x=([-2, -9, -11, 3], "uint8", 256))
class ChannelsLast(nn.Layer):
    def __init__(self):
        super().__init__()
        last = {"data_format": "NHWC"}
        self.body = nn.Sequential(
            nn.Conv2D(3, 8, 3, 2, "SAME", **last), nn.BatchNorm2D(8, **last), nn.PReLU(8, **last),
            nn.MaxPool2D(3, 2, "SAME", **last), nn.Conv2DTranspose(8, 8, 2, 2, **last),
            nn.GroupNorm(2, 8, **last), nn.PixelShuffle(2, **last), nn.ZeroPad2D(1, **last),
            nn.UpsamplingBilinear2D(scale_factor=2, **last), nn.AdaptiveAvgPool2D(3, **last),
        )  # fmt: skip

    def forward(self, x):
        return self.body((x.astype("float32") / 255 - paddle.to_tensor([0.4, 0.5, 0.6])) / 0.2)


@takes(x=[-1, 3, -6, -7])
class SuperResolution(nn.Layer):
    def __init__(self):
        super().__init__()
        self.body = nn.Sequential(
            nn.Conv2D(3, 27, 3, padding=1, padding_mode="reflect"), nn.PixelShuffle(3)
        )

    def forward(self, x):
        y = self.body(x) + F.interpolate(x, scale_factor=3, mode="bicubic")
        return y, (y.clip(0, 1) * 255).round().astype("uint8")


@takes(z=[-2, 4], label=([-2, 1], "int64", 3))
class Generator(nn.Layer):
    def __init__(self):
        super().__init__()
        self.style, self.kernel = nn.Linear(7, 4), self.create_parameter([1, 4, 4, 3, 3])
        self.up = nn.Sequential(
            nn.Conv2DTranspose(7, 4, 4), nn.InstanceNorm2D(4, weight_attr=False, bias_attr=False),
            nn.LeakyReLU(0.2), nn.UpsamplingNearest2D(scale_factor=2), nn.GroupNorm(2, 4),
            nn.Conv2D(4, 4, 1),
        )  # fmt: skip

    def forward(self, z, label):
        z = paddle.concat([F.normalize(z), F.one_hot(label.squeeze(1), 3)], 1)
        x = self.up(z[..., None, None])
        kernel = self.kernel * self.style(z).reshape([-1, 1, 4, 1, 1])
        kernel *= paddle.rsqrt(kernel.square().sum([2, 3, 4], keepdim=True) + 1e-8)
        return F.conv2d(x[:1], kernel[0], padding=1).tanh(), x.std([2, 3])


@takes(x=[-1, 3, -8, -12], ratio=[-1, 2])
class YOLO(nn.Layer):
    def __init__(self):
        super().__init__()
        self.stem, self.head = nn.Conv2D(12, 4, 3, 1, 1), nn.Conv2D(8, 19, 1)

    def forward(self, x, ratio):
        x = self.stem(paddle.concat([x[:, :, i::2, j::2] for i in (0, 1) for j in (0, 1)], 1))
        y = self.head(paddle.concat([x, F.max_pool2d(F.mish(x), 5, 1, 2)], 1))
        h, w = paddle.shape(y)[2], paddle.shape(y)[3]
        rows, columns = paddle.meshgrid(paddle.arange(h) + 0.5, paddle.arange(w) + 0.5)
        centres = paddle.stack([columns, rows], -1).astype("float32").reshape([-1, 2])
        bins, scores = y.flatten(2).transpose([0, 2, 1]).split([16, 3], -1)
        sides = F.softmax(bins.reshape([0, 0, 4, 4])) @ paddle.linspace(0, 3, 4)
        boxes = paddle.concat([centres - sides[..., :2], centres + sides[..., 2:]], -1)
        boxes = (boxes / ratio.flip(-1).tile([1, 2]).unsqueeze(1).exp())[0]
        best, index = F.sigmoid(scores[0]).flatten().topk(6)
        boxes = paddle.gather(boxes, index // 3)
        kept = paddle.vision.ops.nms(boxes, 0.4)
        return boxes[kept], best[kept], (index % 3)[kept]


@takes(x=[-2, 14, 3, 3], size=([-2, 2], "int32", 99))
class YOLOv3(nn.Layer):
    def forward(self, x, size):
        ops = paddle.vision.ops
        boxes, scores = ops.yolo_box(x, size + 64, [10, 13, 16, 30], 2, 0.01, 32)
        return ops.matrix_nms(boxes, scores.transpose([0, 2, 1]), 0.1, 0.1, 10, 5, False, 2.0, -1)


@takes(x=[-1, 4, -3, -3], image=[-1, 3, -24, -24])
class SSD(nn.Layer):
    def forward(self, x, image):
        ops = paddle.vision.ops
        priors, variances = ops.prior_box(x, image, [4.0])
        deltas = x.transpose([0, 2, 3, 1]).reshape([0, -1, 4])
        priors, variances = priors.reshape([-1, 4]), variances.reshape([-1, 4])
        return ops.box_coder(priors, variances, deltas, "decode_center_size")


@takes(sparse=([-4, 3], "int64", 20), dense=[-4, 2])
class DeepFM(nn.Layer):
    def __init__(self):
        super().__init__()
        self.first, self.second = nn.Embedding(20, 1), nn.Embedding(20, 4, 0)
        self.deep = nn.Sequential(nn.Linear(14, 5), nn.BatchNorm1D(5), nn.ReLU(), nn.Linear(5, 1))

    def forward(self, sparse, dense):
        e = self.second(sparse)
        pairs = 0.5 * (e.sum(1).square() - e.square().sum(1)).sum(1, keepdim=True)
        deep = self.deep(paddle.concat([e.reshape([-1, 12]), dense], 1))
        chance = F.sigmoid(paddle.add_n([self.first(sparse).sum(1), pairs, deep]))
        return paddle.concat([1 - chance, chance], 1)


@takes(x=([-3, 4], "float64"), half=([-3, 4], "float16"), flag=([-3, 1], "bool", 2))
class Precisions(nn.Layer):
    def __init__(self):
        super().__init__()
        self.weight = self.create_parameter([4, 4], dtype="float64")

    def forward(self, x, half, flag):
        y = F.layer_norm(F.gelu(x @ self.weight) + half.astype("float64"), 4)
        return paddle.where(flag, y, 1 / 3 * x), y.round().astype("float16").t(), ~flag, y.max()


@takes(x=[-6, 4])
class Experts(nn.Layer):
    def __init__(self):
        super().__init__()
        self.gate, self.experts = nn.Linear(4, 3), nn.LayerList(nn.Linear(4, 4) for _ in range(3))

    def forward(self, x):
        weights, chosen = F.softmax(self.gate(x)).topk(2)
        out = paddle.zeros_like(x)
        for number, expert in enumerate(self.experts):
            where = paddle.nonzero(chosen == number)
            if paddle.shape(where)[0] > 0:
                share = expert(x[where[:, 0]]) * paddle.gather_nd(weights, where).unsqueeze(1)
                out = paddle.index_add(out, where[:, 0], 0, share)
        return out


@takes(x=[2, 2, 6, 8])
class SpatialTransformer(nn.Layer):
    def __init__(self):
        super().__init__()
        self.locate, self.offsets = nn.Linear(2, 6), nn.Conv2D(2, 18, 3, padding=1)
        self.deform = paddle.vision.ops.DeformConv2D(2, 2, 3, padding=1)

    def forward(self, x):
        theta = self.locate(x.amax([2, 3])).reshape([-1, 2, 3])
        y = F.grid_sample(x, F.affine_grid(theta, [2, 2, 6, 8]), padding_mode="border")
        y = self.deform(y, self.offsets(y))
        return F.fold(F.unfold(y.reshape(x.shape), 2, 2), [6, 8], 2, 2)


@takes(wave=[-2, -64])
class Speech(nn.Layer):
    def __init__(self):
        super().__init__()
        self.features = paddle.audio.features.LogMelSpectrogram(800, 16, 8, n_mels=4)
        self.rnn = nn.SimpleRNN(4, 4, time_major=True)

    def forward(self, wave):
        y = self.rnn(self.features(wave).transpose([2, 0, 1]) / 20)[0]
        return y, paddle.fft.irfft(paddle.fft.rfft2(y) * 2), paddle.fft.fft(wave).abs()


@takes(x=[-5, 3], edges=([2, -9], "int64", 5))
class GraphNet(nn.Layer):
    def forward(self, x, edges):
        geometric, (source, target) = paddle.geometric, edges
        y = geometric.send_u_recv(x, source, target, "mean")
        strength = geometric.send_uv(y, x, source, target, "mul")
        y = geometric.send_ue_recv(y, strength, source, target, "add", "max")
        return geometric.segment_sum(y, paddle.arange(paddle.shape(x)[0]) // 2)


@takes(x=[-2, 4, -7, -9])
class Segmenter(nn.Layer):
    def __init__(self):
        super().__init__()
        self.wide, self.norm = nn.Conv2D(4, 4, 3, 2, 3, 3), nn.SyncBatchNorm(4)

    def forward(self, x):
        size, y = paddle.shape(x)[2:], self.wide(F.pad(x, [0, 1, 0, 1]))
        levels = [F.adaptive_avg_pool2d(y, bins) for bins in (1, 2, 3)]
        y = sum(F.interpolate(each, size, mode="bilinear", align_corners=True) for each in levels)
        small = F.interpolate(y, [size[0] // 2, 4], mode="nearest")
        return y.argmax(1, dtype="int32"), small, paddle.max(y, 1, keepdim=True)


@takes(x=[-2, 4], steps=([], "int64", 1))
class Diffusion(nn.Layer):
    def __init__(self):
        super().__init__()
        self.noise = nn.Linear(8, 4)

    def forward(self, x, steps):
        alphas, trail = paddle.cumprod(1 - paddle.linspace(0.01, 0.2, 8), 0), []
        t = steps + 5
        while t >= 0:
            angles = t.astype("float32") * paddle.exp(-paddle.arange(4, dtype="float32"))
            noise = self.noise(paddle.concat([x, angles.sin().expand_as(x)], 1))
            x = (x - (1 - alphas[t]).sqrt() * noise) / alphas[t].sqrt()
            if t % 2 == 0:
                trail.append(x.mean(0, keepdim=True))
            t -= 1
        return x, paddle.concat(trail), trail[-1]
