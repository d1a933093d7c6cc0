"""Where an op came from."""

from typing import Any

from pten_repl.ir.uniqued import Attribute


class Location(Attribute):
    """The base of locations."""

    def brief(self) -> str | None:
        """The place in a few words, or None if it is unknown."""
        return None


class UnknownLoc(Location):
    """No place."""


class FileLineColLoc(Location):
    """A position in a file or a cell, or the range from it to the line and column `end`."""

    file: str
    line: int
    column: int | None = None
    end: tuple[int, int] | None = None

    def brief(self) -> str:
        return f"{self.file}:{self.line}" + ("" if self.column is None else f":{self.column}")


class NameLoc(Location):
    """A name, such as a layer's path, with the place that it stands for."""

    name: str
    child: Location | None = None

    @classmethod
    def canonical(cls, *params: Any) -> tuple[Any, ...]:
        name, child = params
        return name, None if isinstance(child, UnknownLoc) else child

    def brief(self) -> str:
        place = self.child and self.child.brief()
        return f"{self.name} ({place})" if place else self.name


class CallSiteLoc(Location):
    """A place in a function, and the call that led there."""

    callee: Location
    caller: Location

    def brief(self) -> str | None:
        return self.callee.brief() or self.caller.brief()


class FusedLoc(Location):
    """Several places at once."""

    locations: tuple[Location, ...]
    metadata: Attribute | None = None

    def brief(self) -> str | None:
        return next(filter(None, (location.brief() for location in self.locations)), None)
