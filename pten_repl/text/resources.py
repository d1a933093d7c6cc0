"""The `{-# ... #-}` section at the end of a file, which holds the bytes of resources."""

import re
import warnings
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from pten_repl.text.constant_parser import hex_bytes
from pten_repl.text.literals import SKIPPED_STRING, name_text
from pten_repl.text.scanner import Scanner

OPENER = "{-#"
_ALIGNMENT_BYTES = 4


class Blob(NamedTuple):
    data: bytes
    alignment: int


def section_starts(text: str) -> Iterator[int]:
    for match in re.finditer(rf"\{{-#|{SKIPPED_STRING}|//.*", text if OPENER in text else ""):
        if text.startswith(OPENER, match.start()):
            yield match.start()


def parse_section(scanner: Scanner) -> dict[str, Blob]:
    """The builtin dialect's blobs. As MLIR does, this warns of the others and drops them."""
    blobs: dict[str, Blob] = {}

    def entry(path: tuple[str, ...]) -> None:
        path += (scanner.name(),)
        scanner.expect(":")
        if len(path) < 3:
            scanner.delimited("{}", lambda: entry(path))
        elif path[:2] == ("dialect_resources", "builtin"):
            raw = scanner.located(scanner.pos, hex_bytes, scanner.string())
            alignment = int.from_bytes(raw[:_ALIGNMENT_BYTES], "little")
            blobs[path[2]] = Blob(raw[_ALIGNMENT_BYTES:], alignment)
        else:
            scanner.name("a string, true or false")
            warnings.warn(f"{scanner.source.name}: {'.'.join(path)} is not kept", stacklevel=1)

    scanner.expect(OPENER)
    if not scanner.peek("#-}"):
        scanner.separated(lambda: entry(()))
    scanner.expect("#-}")
    return blobs


def section_text(blobs: Mapping[str, Blob]) -> str:
    entries = ",\n".join(
        f'      {name_text(name)}: "0x'
        f'{(alignment.to_bytes(_ALIGNMENT_BYTES, "little") + data).hex().upper()}"'
        for name, (data, alignment) in blobs.items()
    )
    return f"{{-#\n  dialect_resources: {{\n    builtin: {{\n{entries}\n    }}\n  }}\n#-}}"
