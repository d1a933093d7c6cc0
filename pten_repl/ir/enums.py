"""Enumerations: integers that text and Python spell as keywords."""

from dataclasses import dataclass

from pten_repl.ir.diagnostics import PtenError, did_you_mean


@dataclass(frozen=True)
class Enumeration:
    """With a `separator` it is a bit enum, whose values are unions of its cases."""

    name: str
    cases: tuple[tuple[str, int], ...]
    separator: str | None = None
    prints_groups: bool = True

    def value_of(self, spelling: str) -> int:
        values = dict(self.cases)
        value = 0
        for part in spelling.split(self.separator.strip()) if self.separator else [spelling]:
            keyword = part.strip()
            if keyword not in values:
                hint = did_you_mean(keyword, values, f"its cases are {', '.join(values)}")
                raise PtenError(f"{self.name} has no case {keyword!r}", hint=hint)
            value |= values[keyword]
        return value

    def spelling_of(self, value: int) -> str | None:
        """None if the enumeration cannot hold `value`."""
        if self.separator is None or value == 0:
            absent = None if self.separator is None else ""
            return next((keyword for keyword, case in self.cases if case == value), absent)
        groups = [case for case in reversed(self.cases) if case[1].bit_count() > 1]
        bits = [case for case in self.cases if case[1].bit_count() == 1]
        keywords = []
        for keyword, case in (groups if self.prints_groups else []) + bits:
            if value & case == case:
                keywords.append(keyword)
                value &= ~case
        return None if value else self.separator.join(keywords)
