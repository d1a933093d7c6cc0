"""`builtin`: the module, and the types and attributes that all IR is made of."""

from pten_repl.define.spec import DialectSpec
from pten_repl.dialects.builtin.constraints import ONE_BLOCK, STRING, SYMBOL_NAME, variadic
from pten_repl.dialects.builtin.index_lists import DYNAMIC_INDEX_LIST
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

module = builtin.add_op(
    OpDef(
        "builtin.module",
        attributes=(
            AttributeDef("sym_name", SYMBOL_NAME, optional=True),
            AttributeDef("sym_visibility", STRING, optional=True),
        ),
        regions=(RegionDef("body", ONE_BLOCK),),
        traits=(
            traits.IsolatedFromAbove,
            traits.SymbolTable,
            traits.NoTerminator,
            traits.GraphRegions,
            traits.SingleBlock,
            traits.NoRegionArguments,
        ),
        assembly_format="($sym_name^)? attr-dict-with-keyword $body",
        summary="A top-level container of ops.",
    )
)

builtin.add_op(
    OpDef(
        "builtin.unrealized_conversion_cast",
        operands=(variadic("inputs"),),
        results=(variadic("outputs"),),
        traits=(traits.Pure,),
        assembly_format="($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict",
        summary="A change of types that a conversion has yet to carry out.",
    )
)

builtin.rules.append(DYNAMIC_INDEX_LIST)
