"""Where an op came from."""

from pten_repl.ir.uniqued import Attribute


class Location(Attribute):
    """The base of locations."""

    def brief(self) -> str | None:
        """The place in a few words, or None if it is unknown."""
        return None


class UnknownLoc(Location):
    """No place."""


class FileLineColLoc(Location):
    """A position in a file or a cell."""

    file: str
    line: int
    column: int

    def brief(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class NameLoc(Location):
    """A name, such as a layer's path, with the place that it stands for."""

    name: str
    child: Location | None = None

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
