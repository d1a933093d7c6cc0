"""C++ expressions as trees: calls, casts, comparisons, and lambdas with straight-line bodies."""

import functools
import re
from typing import Any, NamedTuple

from pten_repl.ir.diagnostics import MAX_NESTING

# A qualified name is one token, with its template arguments: `::llvm::isa<A, B>`.
_TOKEN = r"""(?x)
    (?: \s+ | //.* | /\*(?s:.*?)(?:\*/|\Z) )*+
    (?: (?P<name> (?: (?:::)? [A-Za-z_$][\w$]*
                      (?: <[\w:\s,<>*]{0,400}> (?=\s*(?:[({&]|::|[A-Za-z_])) )? )
                  (?: ::\w+ (?: <[\w:\s,<>*]{0,400}> (?=\s*(?:[({&]|::|[A-Za-z_])) )? )* )
      | (?P<number> 0[xX][\da-fA-F]+\w* | \.?\d (?: [eE][-+] | [\w.] )* )
      | (?P<text> " (?: [^"\\] | \\. )* " )
      | (?P<mark> -> | && | \|\| | [=!<>]= | << | >> | \S ) )
"""
_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %")
_PRECEDENCE = {mark: level for level, marks in enumerate(_LEVELS) for mark in marks.split()}


class Node(NamedTuple):
    """`value` is a literal, a name or an operator. An `unknown` node is C++ that we cannot read."""

    kind: str
    value: Any
    children: tuple["Node", ...] = ()
    text: str = ""


class _Unreadable(Exception):
    pass


def plain_name(name: str) -> str:
    """`name` without spaces, and without the namespaces that say nothing."""
    return re.sub(r"\s+|(?<![\w>])(?:::)?(?:(?:mlir|llvm|std)::)+|(?<![\w>])::", "", name)


@functools.lru_cache(maxsize=2048)
def parse(text: str) -> Node:
    return _Parser(f"({text}\n)").whole()


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = list(re.finditer(_TOKEN, text))
        self._words = [token[token.lastgroup or 0] for token in self._tokens] + [""]
        self._index = 0
        self._depth = 0

    def whole(self) -> Node:
        try:
            node = self._primary()
            self._expect("")
        except _Unreadable:
            return Node("unknown", None, text=self._text[1:-1])
        return node

    def _accept(self, word: str) -> bool:
        found = self._words[self._index] == word
        self._index += found
        return found

    def _expect(self, word: str) -> None:
        if not self._accept(word):
            raise _Unreadable

    def _kind(self) -> str | None:
        return self._tokens[self._index].lastgroup if self._words[self._index] else None

    def _take(self) -> str:
        if not (word := self._words[self._index]):
            raise _Unreadable
        self._index += 1
        return word

    def _since(self, first: int) -> str:
        return self._text[self._tokens[first].start() : self._tokens[self._index - 1].end()]

    def _expression(self) -> Node:
        first, node = self._index, self._binary(0)
        if self._accept("?"):
            then = self._nested()
            self._expect(":")
            node = Node("choice", None, (node, then, self._nested()), self._since(first))
        return node

    def _nested(self) -> Node:
        self._deepen()
        node = self._expression()
        self._depth -= 1
        return node

    def _deepen(self) -> None:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise _Unreadable

    def _binary(self, least: int) -> Node:
        first, depth, node = self._index, self._depth, self._unary()
        while (level := _PRECEDENCE.get(mark := self._words[self._index], -1)) >= least:
            self._deepen()
            operands = [node]
            while self._accept(mark):  # A run of one operator is one node, however long.
                operands.append(self._binary(level + 1))
            node = Node("binary", mark, tuple(operands), self._since(first))
        self._depth = depth
        return node

    def _unary(self) -> Node:
        first, depth = self._index, self._depth
        if self._words[first] in ("!", "-", "~", "*", "+"):
            self._deepen()
            node = Node("unary", self._take(), (self._unary(),), self._since(first))
        else:
            node = self._primary()
        while (mark := self._words[self._index]) in (".", "->", "(", "["):
            self._deepen()
            self._take()
            if mark == "(":
                node = Node("apply", None, (node, *self._list(")")), self._since(first))
            elif mark == "[":
                node = Node("binary", "[]", (node, *self._list("]")), self._since(first))
            else:
                name = self._take()
                self._expect("(")
                node = Node("method", name, (node, *self._list(")")), self._since(first))
        self._depth = depth
        return node

    def _list(self, closer: str) -> tuple[Node, ...]:
        items: list[Node] = []
        while not self._accept(closer):
            if items:
                self._expect(",")
            items.append(self._nested())
        return tuple(items)

    def _primary(self) -> Node:
        first, kind, word = self._index, self._kind(), self._take()
        if kind == "number":
            return Node("literal", _number(word))
        if kind == "text":
            escapes = {"n": "\n", "t": "\t"}
            return Node("literal", re.sub(r"\\(.)", lambda m: escapes.get(m[1], m[1]), word[1:-1]))
        if kind == "name":
            if self._accept("("):
                return Node("call", word, self._list(")"), self._since(first))
            if self._accept("{"):
                return Node(
                    "call", word, (Node("list", None, self._list("}")),), self._since(first)
                )
            return Node("name", word, text=word)
        if word == "{":
            return Node("list", None, self._list("}"), self._since(first))
        if word == "[":
            return self._lambda(first)
        if word != "(":
            raise _Unreadable
        # Each predicate stands in parentheses, so what cannot be read spoils only itself.
        depth = self._depth
        try:
            node = self._nested()
            self._expect(")")
        except _Unreadable:
            if depth == MAX_NESTING or self._depth > MAX_NESTING:
                raise
            self._index, self._depth = first + 1, depth
            self._skip_to(")")
            return Node("unknown", None, text=self._since(first).strip()[1:-1])
        return node

    def _skip_to(self, closer: str) -> list[str]:
        skipped, open_count = [], 0
        while (word := self._take()) != closer or open_count:
            open_count += (word == "(") - (word == ")")
            skipped.append(word)
        return skipped

    def _lambda(self, first: int) -> Node:
        self._skip_to("]")
        words = [*self._skip_to(")"), ","] if self._accept("(") else []
        parameters = [words[i - 1] for i, word in enumerate(words) if word == "," and i]
        self._skip_to("{")
        names, values = [], []
        while not self._accept("return"):
            declared = self._skip_to("=")
            if len(declared) < 2 or not all(re.match(r"[\w:&]", word) for word in declared):
                raise _Unreadable
            names.append(declared[-1])
            values.append(self._nested())
            self._expect(";")
        values.append(self._nested())
        self._expect(";")
        self._expect("}")
        return Node("lambda", (parameters, names), tuple(values), self._since(first))


def _number(word: str) -> float:
    try:
        if word[:2].lower() != "0x" and re.search("[.eE]", word):
            return float(word.rstrip("fFlL"))
        digits = word.rstrip("uUlL")
        return int(digits, 8 if re.fullmatch(r"0\d+", digits) else 0)
    except ValueError:
        raise _Unreadable from None
