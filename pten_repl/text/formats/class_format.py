"""The syntax of a dialect's type or attribute: its format, or else `<p1, p2>`."""

from __future__ import annotations

import weakref
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from pten_repl.ir.context import IrContext
from pten_repl.ir.definitions import Arity
from pten_repl.ir.diagnostics import did_you_mean
from pten_repl.ir.parameters import Parameter, Required
from pten_repl.ir.types import NoneType
from pten_repl.ir.uniqued import Attribute, Type, Uniqued
from pten_repl.text import opaque
from pten_repl.text.formats import parameter_codecs as codecs
from pten_repl.text.formats.elements import Custom, Element, Fields, Literal, Series, Variable
from pten_repl.text.formats.output import Output
from pten_repl.text.formats.reader import FormatReader
from pten_repl.text.hooks import Directive
from pten_repl.text.starts import any_keyword

if TYPE_CHECKING:
    from pten_repl.text.attribute_parser import AttributeParser
    from pten_repl.text.attribute_printer import AttributePrinter

VERBATIM = "verbatim"
"""The format of a class whose one parameter is its text, because only C++ can read that."""
SELF_TYPE = "AttributeSelfTypeParameter"
"""The `cpp_type` of a parameter that `params` leaves out, since it follows after a colon."""


class _Positional(Element):
    """`params`: values with commas between them. Those at the end may be left to default."""

    def __init__(self, variables: Sequence[Variable]) -> None:
        self.variables = variables
        self.starts = variables[0].starts if variables else None

    def children(self) -> Sequence[Element]:
        return self.variables

    def read(self, parser: Any, fields: Fields) -> None:
        for index, variable in enumerate(self.variables):
            is_tail = all(each.may_be_absent for each in self.variables[index:])
            if is_tail and not (parser.peek(",") if index else variable.is_next(parser)):
                return
            if index:
                parser.expect(",")
            variable.read(parser, fields)

    def write(self, out: Output, fields: Fields) -> None:
        shown = list(self.variables)
        while shown and _is_left_out(shown[-1], out.printer.context, fields):
            shown.pop()
        for index, variable in enumerate(shown):
            if index:
                out.literal(",")
            variable.write(out, fields)


class _Struct(Element):
    """`struct(...)`: `name = value` in any order."""

    def __init__(self, variables: Sequence[Variable]) -> None:
        self.variables = {str(variable.key): variable for variable in variables}
        self.starts = any_keyword(*self.variables)

    def children(self) -> Sequence[Element]:
        return list(self.variables.values())

    def read(self, parser: Any, fields: Fields) -> None:
        left = dict(self.variables)
        more = bool(parser.peek_keyword())
        while more:
            start, name = parser.pos, parser.keyword("the name of a parameter")
            if name not in left:
                problem = "is given twice" if name in self.variables else "is not a parameter"
                hint = did_you_mean(name, left, f"those left are {', '.join(left)}")
                raise parser.error(f"{name!r} {problem}", start, hint)
            parser.expect("=")
            left.pop(name).read(parser, fields)
            more = bool(left) and parser.accept(",")
        if missing := [name for name, variable in left.items() if not variable.may_be_absent]:
            raise parser.expected(f"the parameter {missing[0]!r}")

    def write(self, out: Output, fields: Fields) -> None:
        context = out.printer.context
        shown = [
            each for each in self.variables.values() if not _is_left_out(each, context, fields)
        ]
        for index, variable in enumerate(shown):
            if index:
                out.literal(",")
            out.value(f"{variable.key} =")
            variable.write(out, fields)


def _is_left_out(variable: Variable, context: IrContext, fields: Fields) -> bool:
    is_required_list = variable.arity is Arity.VARIADIC and variable.default is None
    return variable.may_be_absent and not (is_required_list or variable.is_present(context, fields))


class _Listed(Element):
    """The default syntax. Every parameter is printed, but text may leave out those at the end."""

    starts = "<"

    def __init__(self, parameters: Sequence[Parameter]) -> None:
        self.codecs = {each.name: codecs.self_contained(each.kind) for each in parameters}

    def read(self, parser: Any, fields: Fields) -> None:
        names = iter(self.codecs)

        def item() -> None:
            if (name := next(names, None)) is None:
                hint = f"the parameters are ({', '.join(self.codecs)})"
                raise parser.error("this is one parameter too many", hint=hint)
            fields[name] = self.codecs[name].read(parser)

        parser.delimited("<>", item)

    def write(self, out: Output, fields: Fields) -> None:
        if self.codecs:
            texts = [codec.write(out.printer, fields[name]) for name, codec in self.codecs.items()]
            out.whitespace(f"<{', '.join(texts)}>")


class _Verbatim(Element):
    starts = "<"

    def __init__(self, key: str) -> None:
        self.key = key

    def read(self, parser: Any, fields: Fields) -> None:
        fields[self.key] = opaque.take_inline(parser)

    def write(self, out: Output, fields: Fields) -> None:
        out.whitespace(fields[self.key])


def _default_of(parameter: Parameter, context: IrContext) -> Any:
    return parameter.default(context) if callable(parameter.default) else parameter.default


class _ClassFormatReader(FormatReader):
    directives = ("params", "struct")

    def __init__(self, cls: type[Uniqued]) -> None:
        super().__init__(cls.assembly_format or "")
        self.parameters = {parameter.name: parameter for parameter in cls.parameters}
        self.has_self_type = issubclass(cls, Attribute) and "type" in self.parameters

    def variable(self, name: str, start: int, *, qualified: bool = False) -> Variable:
        if name not in self.parameters:
            hint = did_you_mean(name, self.parameters, f"it has {', '.join(self.parameters)}")
            raise self.error(f"there is no parameter {name!r}", start, hint)
        self.bind(name, f"${name}", start)
        parameter = self.parameters[name]
        kind, is_optional = codecs.without_none(parameter.kind)
        item = codecs.item_kind(kind)
        codec = codecs.parameter_codec(item or kind, stripped=not qualified)
        arity = Arity.VARIADIC if item else Arity.OPTIONAL if is_optional else Arity.ONE
        if parameter.default is Required:
            return Variable(name, codec, arity)
        return Variable(name, codec, arity, lambda context: _default_of(parameter, context))

    def directive(self, name: str, start: int) -> Element:
        if name == "params":
            return _Positional(self._all(start))
        self.expect("(")
        listed: Sequence[Element] = (
            self._all(start) if self.accept_keyword("params") else self.separated(self.element)
        )
        self.expect(")")
        variables = [each for each in listed if isinstance(each, Variable)]
        if len(variables) != len(listed):
            raise self.error("struct() takes `params`, or a list of variables", start)
        return _Struct(variables)

    def _all(self, start: int) -> list[Variable]:
        return [
            self.variable(name, start, qualified=self.is_qualified)
            for name, parameter in self.parameters.items()
            if not _is_self_type(parameter)
        ]

    def check_optional(self, element: Element, start: int) -> None:
        for each in element.walk():
            if isinstance(each, Variable) and not (each.may_be_absent or each.is_reference):
                raise self.error(
                    f"${each.key} is required, so no optional group may hold it", start
                )

    def checked(self) -> Series:
        root = self.whole()
        for name in self.parameters:
            if name not in self.bound and not (name == "type" and self.has_self_type):
                raise self.error(f"the format leaves out the parameter ${name}", 0)
        return root


def _is_self_type(parameter: Parameter) -> bool:
    return parameter.cpp_type == SELF_TYPE


class ClassFormat:
    """An attribute's parameter `type`, if its format leaves that out, follows after a colon."""

    def __init__(self, cls: type[Uniqued]) -> None:
        self._cls = weakref.ref(cls)
        self.listed = _Listed(cls.parameters)
        self.root: Element = self.listed
        self.has_self_type = False
        if cls.assembly_format == VERBATIM:
            self.root = _Verbatim(cls.parameters[0].name)
            self.has_self_type = any(map(_is_self_type, cls.parameters))
        elif cls.assembly_format is not None:
            reader = _ClassFormatReader(cls)
            self.root = reader.checked()
            self.has_self_type = reader.has_self_type and "type" not in reader.bound
        self.hooks = [each.name for each in self.root.walk() if isinstance(each, Custom)]

    @property
    def cls(self) -> type[Uniqued]:
        cls = self._cls()
        assert cls is not None
        return cls

    def _usable(self, context: IrContext) -> Element:
        is_usable = all(Directive.find(context, name) for name in self.hooks)
        return self.root if is_usable else self.listed

    def read(self, parser: AttributeParser, *, has_body: bool = True) -> Fields:
        fields: Fields = {}
        root = self._usable(parser.context)
        is_needed = isinstance(root, Series) and isinstance(root.first, Literal)
        if has_body or (is_needed and parser.peek("<")):
            root.read(parser, fields)
        return fields

    def finish(
        self, parser: AttributeParser, fields: Fields, start: int, type_: Type | None = None
    ) -> Any:
        cls, context = self.cls, parser.context
        if issubclass(cls, Attribute) and self.has_self_type and "type" not in fields:
            if type_ is None and parser.accept(":"):
                type_ = parser.type()
            fields["type"] = type_ or NoneType.get(context)
        params = []
        for parameter in cls.parameters:
            if parameter.name in fields:
                params.append(fields[parameter.name])
            elif parameter.default is not Required:
                params.append(_default_of(parameter, context))
            elif codecs.without_none(parameter.kind)[1]:
                params.append(None)
            elif codecs.item_kind(parameter.kind) and self.root is not self.listed:
                params.append(())
            elif isinstance(self.root, _Verbatim):
                params.append("")
            else:
                hint = f"its parameters are ({', '.join(each.name for each in cls.parameters)})"
                raise parser.error(f"{cls.full_name()} needs its {parameter.name!r}", start, hint)
        return parser.make(start, cls, *params)

    def body(self, printer: AttributePrinter, instance: Uniqued) -> str:
        out = Output(printer)
        names = [parameter.name for parameter in instance.parameters]
        self._usable(printer.context).write(out, dict(zip(names, instance.params, strict=True)))
        return out.text

    def stripped(self, printer: AttributePrinter, instance: Uniqued) -> str | None:
        """The body alone, if that can be read without the class's name."""
        body = self.body(printer, instance).lstrip()
        is_delimited = body.startswith("<") or not isinstance(self.root, _Verbatim)
        return body if is_delimited and not self.type_suffix(printer, instance) else None

    def qualified(self, printer: AttributePrinter, instance: Uniqued) -> str:
        content = instance.mnemonic + self.body(printer, instance)
        return f"{instance.sigil}{instance.dialect_name}{opaque.after_dialect(content)}"

    def type_suffix(self, printer: AttributePrinter, instance: Any) -> str:
        is_shown = self.has_self_type and self._usable(printer.context) is self.root
        if not is_shown or isinstance(instance.type, NoneType | None):
            return ""
        return f" : {printer.text(instance.type)}"


def class_format(cls: type[Uniqued]) -> ClassFormat:
    if (found := _formats.get(cls)) is None:
        found = _formats[cls] = ClassFormat(cls)
    return found


_formats: weakref.WeakKeyDictionary[type[Uniqued], ClassFormat] = weakref.WeakKeyDictionary()
