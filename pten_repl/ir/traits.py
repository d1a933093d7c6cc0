"""The traits that the verifier, the builder and the parser understand, under MLIR's names."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from pten_repl.ir.attributes import type_of
from pten_repl.ir.definitions import Arity, OpDef, Trait, TypeLink, ValueDef
from pten_repl.ir.operation import Operation
from pten_repl.ir.symbols import SymbolTables, symbol_name
from pten_repl.ir.types import ShapedType, element_type_of, shapes_agree
from pten_repl.ir.uniqued import Type

Relation = Callable[[Type, Type], bool]


def _same_shape(a: Type, b: Type) -> bool:
    if isinstance(a, ShapedType) and isinstance(b, ShapedType):
        return shapes_agree(a.shape, b.shape)
    return not isinstance(a, ShapedType) and not isinstance(b, ShapedType)


def _same_element(a: Type, b: Type) -> bool:
    return element_type_of(a) is element_type_of(b)


def _compatible(a: Type, b: Type) -> bool:
    """Equal but for unknown dims, as MLIR's SameOperandsAndResultType allows."""
    return a is b or (type(a) is type(b) and _same_element(a, b) and _same_shape(a, b))


def _require(op: Operation, types: Sequence[Type], related: Relation, what: str) -> None:
    for other in types[1:]:
        if not related(types[0], other):
            raise op.error(f"requires {what}, but has '{types[0]}' and '{other}'")


def _links_among(names: Sequence[str]) -> Iterator[TypeLink]:
    return (TypeLink(source, target) for source in names for target in names if source != target)


def _uniform(name: str, related: Relation, aspect: str, *, results: bool) -> Trait:
    what = f"the same {aspect} for all operands{' and results' if results else ''}"

    def check(op: Operation) -> None:
        values = op.operands + op.results if results else op.operands
        _require(op, [value.type for value in values], related, what)

    def links(definition: OpDef) -> Iterable[TypeLink]:
        values: tuple[ValueDef, ...] = definition.operands + (definition.results if results else ())
        single = {value.name for value in values if value.arity is Arity.ONE}
        among = _links_among([value.name for value in values])
        return [link for link in among if link.source in single or not single]

    return Trait(name, summary=what, check=check, links=links if aspect == "type" else None)


SameOperandsAndResultType = _uniform("SameOperandsAndResultType", _compatible, "type", results=True)
SameTypeOperands = _uniform("SameTypeOperands", lambda a, b: a is b, "type", results=False)
SameOperandsShape = _uniform("SameOperandsShape", _same_shape, "shape", results=False)
SameOperandsAndResultShape = _uniform(
    "SameOperandsAndResultShape", _same_shape, "shape", results=True
)
SameOperandsElementType = _uniform(
    "SameOperandsElementType", _same_element, "element type", results=False
)
SameOperandsAndResultElementType = _uniform(
    "SameOperandsAndResultElementType", _same_element, "element type", results=True
)


def AllTypesMatch(*names: str) -> Trait:
    """The named operands, results and attributes have one type."""
    what = f"the same type for {', '.join(names)}"

    def check(op: Operation) -> None:
        groups = op.groups()
        types = [value.type for name in names for value in groups.get(name, ())]
        attributes = (op.attributes[name] for name in names if name in op.attributes)
        _require(op, [*types, *filter(None, map(type_of, attributes))], lambda a, b: a is b, what)

    return Trait("AllTypesMatch", names, what, check=check, links=lambda _: _links_among(names))


def _check_elementwise(op: Operation) -> None:
    shaped = [value.type for value in op.operands if isinstance(value.type, ShapedType)]
    results = [result.type for result in op.results]
    if any(isinstance(result, ShapedType) != bool(shaped) for result in results):
        raise op.error("is elementwise, so its results are shaped exactly when an operand is")
    if shaped:
        what = "one shape and kind for all that is not scalar"
        _require(op, [*shaped, *results], lambda a, b: type(a) is type(b), what)
        _require(op, [*shaped, *results], _same_shape, what)


def _check_last(op: Operation, symbols: SymbolTables) -> None:
    if op.next is not None:
        raise op.error("is a terminator, so it must be the last op of its block")


def _check_single_block(op: Operation, symbols: SymbolTables) -> None:
    for index, region in enumerate(op.regions):
        if len(region.blocks) > 1:
            raise op.error(f"expects region #{index} to have at most one block")


def _check_no_region_arguments(op: Operation, symbols: SymbolTables) -> None:
    if any(region.blocks and region.blocks[0].arguments for region in op.regions):
        raise op.error("expects its regions to have no arguments")


def _check_symbol(op: Operation) -> None:
    if symbol_name(op) is None and "sym_name" not in op.definition.attribute_defs:
        raise op.error("is a symbol, so it needs a string attribute 'sym_name'")


def _check_symbol_table(op: Operation, symbols: SymbolTables) -> None:
    symbols.table(op)


def HasParent(*names: str) -> Trait:
    """The op stands directly inside an op with one of these names."""
    what = " or ".join(map(repr, names))

    def check(op: Operation, symbols: SymbolTables) -> None:
        if op.parent_op is None or op.parent_op.name not in names:
            raise op.error(f"must stand directly inside {what}")

    return Trait("HasParent", names, f"stands directly inside {what}", check_structure=check)


def SingleBlockImplicitTerminator(terminator: str) -> Trait:
    """Each region is one block that ends in `terminator`, which custom syntax may leave out."""

    def check(op: Operation, symbols: SymbolTables) -> None:
        for block in (block for region in op.regions for block in region.blocks):
            if block.last is None or block.last.name != terminator:
                raise op.error(f"expects each of its regions to end with '{terminator}'")

    name, summary = "SingleBlockImplicitTerminator", f"its regions end with {terminator}"
    return Trait(name, (terminator,), summary, implies=(SingleBlock,), check_structure=check)


NoMemoryEffect = Trait("NoMemoryEffect", summary="reads and writes no memory")
AlwaysSpeculatable = Trait("AlwaysSpeculatable", summary="is safe to run when not needed")
Pure = Trait("Pure", summary="has no effects", implies=(NoMemoryEffect, AlwaysSpeculatable))
RecursiveMemoryEffects = Trait("RecursiveMemoryEffects", summary="has the effects of its regions")
Commutative = Trait("Commutative", summary="its operands may be swapped")
ConstantLike = Trait("ConstantLike", summary="its result follows from its attributes")
Elementwise = Trait("Elementwise", summary="works element by element", check=_check_elementwise)
Terminator = Trait("Terminator", summary="ends its block", check_structure=_check_last)
ReturnLike = Trait("ReturnLike", summary="hands its operands to the op around it")
NoTerminator = Trait("NoTerminator", summary="its blocks need no terminator")
IsolatedFromAbove = Trait("IsolatedFromAbove", summary="its regions use no value from outside")
GraphRegions = Trait("HasOnlyGraphRegion", summary="its regions may use a value before its op")
SingleBlock = Trait(
    "SingleBlock", summary="each region is one block", check_structure=_check_single_block
)
NoRegionArguments = Trait(
    "NoRegionArguments",
    summary="its regions have no arguments",
    check_structure=_check_no_region_arguments,
)
ProgramInput = Trait("ProgramInput", summary="stands for the program's input of that `name`")
ProgramOutput = Trait("ProgramOutput", summary="its operand is the program's output number `col`")
Weight = Trait("Weight", summary="stands for the weight called `parameter_name`")
Symbol = Trait("Symbol", summary="is named by its sym_name", check=_check_symbol)
SymbolTable = Trait(
    "SymbolTable", summary="holds uniquely named ops", check_structure=_check_symbol_table
)
AttrSizedOperandSegments = Trait(
    "AttrSizedOperandSegments", summary="operandSegmentSizes splits its operands"
)
AttrSizedResultSegments = Trait(
    "AttrSizedResultSegments", summary="resultSegmentSizes splits its results"
)
