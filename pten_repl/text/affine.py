"""The syntax of affine maps and integer sets."""

from pten_repl.ir.affine import AffineExpr, AffineMapAttr, IntegerSetAttr, add, divide, multiply
from pten_repl.ir.context import IrContext
from pten_repl.ir.diagnostics import MAX_NESTING, did_you_mean
from pten_repl.text.literals import integer_text
from pten_repl.text.scanner import Scanner

_DIVISIONS = ("mod", "floordiv", "ceildiv")


def parse_map(scanner: Scanner, context: IrContext) -> AffineMapAttr:
    parser = _AffineParser(scanner)
    scanner.expect("->")
    results = scanner.delimited("()", parser.sum)
    return AffineMapAttr.get(context, *parser.counts, results)


def parse_set(scanner: Scanner, context: IrContext) -> IntegerSetAttr:
    parser = _AffineParser(scanner)
    scanner.expect(":")
    constraints = scanner.delimited("()", parser.constraint)
    return IntegerSetAttr.get(context, *parser.counts, constraints or [(0, True)])


class _AffineParser:
    """Reads the lists of dims and symbols at once, and then expressions over them."""

    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner
        self.variables: dict[str, AffineExpr] = {}
        self.depth = 0
        dims = self._declare("d", "()")
        self.counts = dims, self._declare("s", "[]") if scanner.peek("[") else 0

    def _declare(self, kind: str, brackets: str) -> int:
        scanner = self.scanner
        names = scanner.delimited(brackets, lambda: (scanner.pos, scanner.keyword("a name")))
        for index, (start, name) in enumerate(names):
            if name in self.variables:
                raise scanner.error(f"{name!r} is declared twice", start)
            self.variables[name] = kind, index
        return len(names)

    def constraint(self) -> tuple[AffineExpr, bool]:
        left = self.sum()
        relation = next(filter(self.scanner.accept, ("==", ">=", "<=")), None)
        if relation is None:
            raise self.scanner.expected("'==', '>=' or '<='")
        right = self.sum()
        if relation == "<=":
            left, right = right, left
        return add(left, multiply(right, -1)), relation == "=="

    def sum(self) -> AffineExpr:
        depth, total = self.depth, self._product()
        while sign := self.scanner.accept("+") or -self.scanner.accept("-"):
            self._deepen()
            total = add(total, multiply(self._product(), int(sign)))
        self.depth = depth
        return total

    def _product(self) -> AffineExpr:
        scanner, depth, product = self.scanner, self.depth, self._operand()
        while True:
            start = scanner.pos
            if scanner.accept("*"):
                product = scanner.located(start, multiply, product, self._operand())
            elif (operator := scanner.peek_keyword()) in _DIVISIONS:
                scanner.keyword()
                product = scanner.located(start, divide, operator, product, self._operand())
            else:
                self.depth = depth
                return product
            self._deepen()

    def _operand(self) -> AffineExpr:
        scanner, start = self.scanner, self.scanner.pos
        if scanner.peek(("(", "-")):
            self._deepen()
            if scanner.accept("-"):
                inner = multiply(self._operand(), -1)
            else:
                scanner.expect("(")
                inner = self.sum()
                scanner.expect(")")
            self.depth -= 1
            return inner
        if scanner.peek(tuple("0123456789")):
            return scanner.integer()
        name = scanner.keyword("a dim, a symbol or an integer")
        if name not in self.variables:
            hint = did_you_mean(name, self.variables, "declare it in the lists before the arrow")
            raise scanner.error(f"{name!r} is neither a dim nor a symbol", start, hint)
        return self.variables[name]

    def _deepen(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self.scanner.error(f"an affine expression may nest at most {MAX_NESTING} deep")


def map_text(affine_map: AffineMapAttr) -> str:
    results = ", ".join(map(_sum_text, affine_map.results))
    return f"affine_map<{_variables_text(affine_map)} -> ({results})>"


def set_text(integer_set: IntegerSetAttr) -> str:
    constraints = ", ".join(
        f"{_sum_text(expr)} {'==' if is_equality else '>='} 0"
        for expr, is_equality in integer_set.constraints
    )
    return f"affine_set<{_variables_text(integer_set)} : ({constraints})>"


def _variables_text(owner: AffineMapAttr | IntegerSetAttr) -> str:
    dims = ", ".join(f"d{index}" for index in range(owner.dim_count))
    symbols = ", ".join(f"s{index}" for index in range(owner.symbol_count))
    return f"({dims})[{symbols}]" if symbols else f"({dims})"


def _sum_text(expr: object) -> str:
    match expr:
        case ("+", left, int(constant)) if constant < 0:
            return f"{_sum_text(left)} - {integer_text(-constant)}"
        case ("+", left, ("*", term, -1)):
            return f"{_sum_text(left)} - {_term_text(term)}"
        case ("+", left, ("*", term, int(factor))) if factor < 0:
            return f"{_sum_text(left)} - {_operand_text(term)} * {integer_text(-factor)}"
        case ("+", left, right):
            return f"{_sum_text(left)} + {_term_text(right)}"
    return _term_text(expr)


def _term_text(expr: object) -> str:
    match expr:
        case ("*", term, -1):
            return f"-{_operand_text(term)}"
        case (operator, left, right) if operator != "+":
            return f"{_operand_text(left)} {operator} {_operand_text(right)}"
    return _operand_text(expr)


def _operand_text(expr: object) -> str:
    match expr:
        case int():
            return integer_text(expr)
        case (kind, index):
            return f"{kind}{index}"
    return f"({_sum_text(expr)})"
