"""The `{-# ... #-}` section at the end of a file, which holds the bytes of resources."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from pten_repl.text.constant_parser import hex_bytes
from pten_repl.text.literals import SKIPPED_STRING, name_text, quoted
from pten_repl.text.scanner import Scanner

OPENER = "{-#"
BUILTIN = ("dialect_resources", "builtin")
_ALIGNMENT_BYTES = 4
_DEPTH = 3

Path = tuple[str, ...]
"""The kind of a resource, its owner and its name."""


class Blob(NamedTuple):
    data: bytes
    alignment: int

    def __str__(self) -> str:
        raw = self.alignment.to_bytes(_ALIGNMENT_BYTES, "little") + self.data
        return f'"0x{raw.hex().upper()}"'


def section_starts(text: str) -> Iterator[int]:
    for match in re.finditer(rf"\{{-#|{SKIPPED_STRING}|//.*", text if OPENER in text else ""):
        if text.startswith(OPENER, match.start()):
            yield match.start()


def parse_section(scanner: Scanner) -> dict[Path, Blob | str]:
    """The builtin dialect's resources as blobs, and the others as their text."""
    found: dict[Path, Blob | str] = {}

    def entry(path: Path) -> None:
        path += (scanner.name(),)
        scanner.expect(":")
        if len(path) < _DEPTH:
            scanner.delimited("{}", lambda: entry(path))
        elif path[:-1] == BUILTIN:
            raw = scanner.located(scanner.pos, hex_bytes, scanner.string())
            alignment = int.from_bytes(raw[:_ALIGNMENT_BYTES], "little")
            found[path] = Blob(raw[_ALIGNMENT_BYTES:], alignment)
        elif scanner.peek_keyword() in ("true", "false"):
            found[path] = scanner.keyword()
        else:
            found[path] = quoted(scanner.string())

    scanner.expect(OPENER)
    if not scanner.peek("#-}"):
        scanner.separated(lambda: entry(()))
    scanner.expect("#-}")
    return found


def section_text(resources: Mapping[Path, object]) -> str:
    return f"{OPENER}\n{_entries_text(resources, '  ')}\n#-}}"


def _entries_text(resources: Mapping[Path, object], indent: str) -> str:
    groups: dict[str, dict[Path, object]] = {}
    for path, value in resources.items():
        groups.setdefault(path[0], {})[path[1:]] = value
    lines = []
    for name, group in groups.items():
        body = group.get(()) or f"{{\n{_entries_text(group, indent + '  ')}\n{indent}}}"
        lines.append(f"{indent}{name_text(name)}: {body}")
    return ",\n".join(lines)
