"""Legacy ops that are one `pd_op` op under other names.

A line reads `legacy[,legacy] -> op operand... [attribute<-legacy_attribute]... [> Output...]`.
An operand is the first there is of `Slot|ListSlot*|=attribute`. What a line leaves out follows
from the names: an op, an operand or an attribute that is not mentioned is called the same.
"""

import functools
import re
from typing import Any, NamedTuple

from pten_repl.dialects.pd_op import pd_op
from pten_repl.ir.definitions import OpDef, ValueDef
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.types import TupleType
from pten_repl.paddle.legacy.emitting import Call, Outputs
from pten_repl.tensors.operands import HostOperand

_TABLE = """
allclose -> allclose Input Other Rtol|=rtol Atol|=atol
affine_grid -> affine_grid Theta OutputShape|=output_shape
arg_max -> argmax
arg_min -> argmin
argsort -> argsort > Out Indices
atan2 -> atan2 X1 X2
batch_norm,sync_batch_norm -> batch_norm X Mean Variance Scale Bias > Y
bilinear_tensor_product -> bilinear
brelu -> hardtanh
broadcast_tensors -> broadcast_tensors X*
cast,transfer_dtype -> cast dtype<-out_dtype
clip -> clip X Min|=min Max|=max
complex -> complex X Y
conv2d_transpose -> conv2d_transpose Input Filter =output_size
crop_tensor -> crop X Shape|ShapeTensor*|=shape Offsets|OffsetsTensor*|=offsets
cummax -> cummax > out indices
cummin -> cummin > out indices
deformable_conv,deformable_conv_v1 -> deformable_conv Input Offset Filter Mask
determinant -> det
diag_v2 -> diag
eigh -> eigh > Eigenvalues Eigenvectors
eigvalsh -> eigvalsh > Eigenvalues
einsum -> einsum Operands* > Out
elementwise_fmax -> fmax
elementwise_fmin -> fmin
elementwise_heaviside -> heaviside
expand -> tile X ExpandTimes|expand_times_tensor*|=expand_times
expand_v2 -> expand X Shape|expand_shapes_tensor*|=shape
expand_as_v2 -> expand_as
fill_any -> fill
fill_any_like -> full_like
flatten_contiguous_range -> flatten
gather -> gather X Index Axis|=axis
gaussian_random -> gaussian
graph_send_recv -> send_u_recv X Src_index Dst_index Out_size|=out_size > Out
graph_send_ue_recv -> send_ue_recv X Y Src_index Dst_index Out_size|=out_size > Out
graph_send_uv -> send_uv
grid_sampler -> grid_sample
group_norm -> group_norm > Y Mean Variance
hard_shrink -> hardshrink
hard_sigmoid -> hardsigmoid
huber_loss -> huber_loss X Y > Out Residual
increment -> increment value<-step
instance_norm -> instance_norm > Y
isclose -> isclose Input Other Rtol|=rtol Atol|=atol
isfinite_v2 -> isfinite
isinf_v2 -> isinf
isnan_v2 -> isnan
kldiv_loss -> kldiv_loss X Target
kthvalue -> kthvalue > Out Indices
label_smooth -> label_smooth X PriorDist
layer_norm -> layer_norm > Y Mean Variance
leaky_relu -> leaky_relu negative_slope<-alpha
linspace -> linspace Start Stop Num
log_loss -> log_loss Predicted Labels
logspace -> logspace Start Stop Num Base
lookup_table_v2 -> embedding Ids W
lrn -> lrn > Out
matmul_v2 -> matmul transpose_x<-trans_x transpose_y<-trans_y
matrix_nms -> matrix_nms BBoxes Scores > Out Index RoisNum
max_pool2d_with_index -> max_pool2d_with_index > Out Mask
max_pool3d_with_index -> max_pool3d_with_index > Out Mask
meshgrid -> meshgrid X*
mode -> mode > Out Indices
mul -> matmul_with_flatten
multiplex -> multiplex X* Ids
multiclass_nms3 -> multiclass_nms3 BBoxes Scores RoisNum > Out Index NmsRoisNum
nanmedian -> nanmedian > Out MedianIndex
nll_loss -> nll_loss > Out Total_weight
nms -> nms Boxes threshold<-iou_threshold
norm -> norm > Out Norm
one_hot_v2 -> one_hot X depth_tensor|=depth
pad3d -> pad3d X Paddings|=paddings pad_value<-value
pool2d -> pool2d X =ksize
print -> print In
prior_box -> prior_box > Boxes Variances
put_along_axis -> put_along_axis Input Index Value
reshape,reshape2 -> reshape X ShapeTensor*|Shape|=shape
reverse -> flip
roi_align -> roi_align X ROIs RoisNum
roi_pool -> roi_pool X ROIs RoisNum > Out
rrelu -> rrelu > Out
scatter -> scatter X Ids Updates
sequence_mask -> sequence_mask X MaxLenTensor|=maxlen
sequence_pad -> sequence_pad > Out Length
sequence_pool -> sequence_pool > Out
size -> numel
slogdeterminant -> slogdet
softmax_with_cross_entropy -> cross_entropy_with_softmax Logits Label > Softmax Loss
softshrink -> softshrink threshold<-lambda
squeeze,squeeze2 -> squeeze X =axes
sum -> add_n X*
take_along_axis -> take_along_axis Input Index
tile -> tile X RepeatTimes|repeat_times_tensor*|=repeat_times
top_k,top_k_v2 -> topk X K|=k > Out Indices
transpose,transpose2 -> transpose perm<-axis
unique -> unique > Out Indices Index Counts
unique_consecutive -> unique_consecutive > Out Index Counts
unpool -> unpool padding<-paddings
unsqueeze,unsqueeze2 -> unsqueeze X AxesTensorList*|AxesTensor|=axes
viterbi_decode -> viterbi_decode Input Transition Length
where_index -> nonzero
"""
# Paddle 3 gave these names to ops that mean something else.
_FALSE_FRIENDS = ("crop", "diag", "expand_as", "fill", "isfinite", "isinf", "isnan")
_FORMERLY = {"data_format": "data_layout", "kernel_size": "ksize", "axis": "dim"}
_SIDE_OUTPUTS = ("XShape",)


class Rename(NamedTuple):
    op: str
    operands: tuple[str, ...] = ()
    attributes: dict[str, str] | None = None
    outputs: tuple[str, ...] = ()


@functools.cache
def renames() -> dict[str, Rename]:
    table: dict[str, Rename] = {}
    for line in _TABLE.strip().splitlines():
        legacy, _, rest = line.partition(" -> ")
        rest, _, outputs = rest.partition(" > ")
        op, *words = rest.split()
        operands = tuple(word for word in words if "<-" not in word)
        attributes = dict(word.split("<-") for word in words if "<-" in word)
        table |= dict.fromkeys(
            legacy.split(","), Rename(op, operands, attributes, tuple(outputs.split()))
        )
    return table


def renamed(call: Call, rename: Rename | None = None, /, **given: Any) -> Outputs:
    """The op's one new op. `given` sets operands and attributes, by their new names."""
    name = call.legacy.type
    rename = rename or renames().get(name) or Rename(name)
    if rename.op not in pd_op.ops or name in _FALSE_FRIENDS:
        raise PtenError("it is not defined")
    schema = pd_op.ops[rename.op].schema
    sources = rename.operands or [_source(call, operand, schema) for operand in schema.operands]
    operands = [
        given[operand.name] if operand.name in given else call.first(source)
        for operand, source in zip(schema.operands, sources, strict=False)
    ]
    stated = {_snake_case(key): value for key, value in call.attrs.items()}
    attrs = {}
    for key in schema.attribute_defs.keys() - {"place"}:
        names = (rename.attributes or {}).get(key), key, _FORMERLY.get(key)
        value = next((stated[each] for each in names if each in stated), None)
        attrs[key] = given.get(key, value)
    op = call.op(rename.op, *operands, **attrs)
    slots = rename.outputs or [slot for slot in call.legacy.outputs if slot not in _SIDE_OUTPUTS]
    if len(slots) > 1 and not rename.outputs:
        by_name = {_snake_case(slot): slot for slot in slots}
        slots = [by_name.get(result.name, "") for result in schema.results]
    return {
        slot: call.split(result) if isinstance(result.type, TupleType) else [result]
        for slot, result in zip(slots, op.results, strict=False)
    }


def _source(call: Call, operand: ValueDef, schema: OpDef) -> str:
    name = operand.name
    slots = {_snake_case(slot): slot for slot in call.legacy.inputs}
    if operand is schema.operands[0] and name not in slots:
        slots[name] = slots.get("x") or slots.get("input", "")
    if isinstance(operand.constraint, HostOperand):
        lists = f"{slots.get(f'{name}_tensor_list', '')}*"
        return "|".join([slots.get(name, ""), slots.get(f"{name}_tensor", ""), lists, f"={name}"])
    return slots.get(name, "") + ("*" if operand.constraint.cls is TupleType else "")


@functools.lru_cache(maxsize=1024)
def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()
