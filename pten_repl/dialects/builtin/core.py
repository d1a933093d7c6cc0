"""`builtin`: the module, and the types and attributes that all IR is made of."""

from pten_repl.define.spec import DialectSpec
from pten_repl.ir import affine, attributes, elements, locations, memrefs, traits, types
from pten_repl.ir.definitions import AttributeDef, OpDef, RegionDef
from pten_repl.ir.uniqued import Attribute, Type

builtin = DialectSpec("builtin", "The module, and the types and attributes that all IR is made of.")

_BASES = (types.ShapedType, elements.ElementsAttr, locations.Location)

for _module in (types, memrefs, attributes, elements, affine, locations):
    for _cls in vars(_module).values():
        if isinstance(_cls, type) and _cls.__module__ == _module.__name__ and _cls not in _BASES:
            if issubclass(_cls, Type):
                builtin.type(_cls)
            elif issubclass(_cls, Attribute):
                builtin.attribute(_cls)

module = builtin.add(
    OpDef(
        "builtin.module",
        attributes=(AttributeDef("sym_name", optional=True),),
        regions=(RegionDef("body"),),
        traits=(
            traits.IsolatedFromAbove,
            traits.SymbolTable,
            traits.NoTerminator,
            traits.GraphRegions,
            traits.SingleBlock,
            traits.NoRegionArguments,
        ),
        summary="A top-level container of ops.",
    )
)
