"""Write the pages that are made from the code: `make docs`."""

from pathlib import Path

import pten_repl as pten
from pten_repl.shell.dispatch import COMMANDS
from pten_repl.shell.reports import SHELL_OPTIONS
from pten_repl.views.reference import signature

VERBS_HEAD = """# Verbs

Each verb is `%pten VERB` in IPython and `pten VERB` in a shell. `make docs` writes this page from
the command table.

## Arguments

In a magic, an argument is a Python expression. Failing that it is a path, or the spelling of a
type, an attribute or an op. Spaces separate arguments, except inside brackets or quotes and around
an operator that stands alone, so `x[0, :] * 2` is one argument. `{x}` and `$x` are not expanded. A
magic returns its result, so `out = %pten run prog` works; `-o FILE` saves it too, and a final `;`
hides it. A verb that is given no program takes the sitting's, which `op` builds.

In terminal IPython blank lines end a `%%pten` cell, unless the cell is pasted.

In a shell, an argument is a path, and an input may also be a Python literal. An error exits with 1.
JSON spells a NaN or an infinity as the string `"nan"`, `"inf"` or `"-inf"`.
"""
OPS_HEAD = """# Built-in ops

`make docs` writes this page from the definitions. `%pten doc NAME` has each op's full page.
"""


def table(headers, rows):
    lines = [headers, ["---"] * len(headers), *rows]
    return "\n".join(
        "| " + " | ".join(c.replace("|", "\\|") for c in line) + " |" for line in lines
    )


def verbs_page():
    options = table(["Option", "Meaning"], [[f"`{k}`", v] for k, v in SHELL_OPTIONS.items()])
    parts = [VERBS_HEAD.strip(), options]
    for verb in COMMANDS.values():
        examples = "\n\n".join(filter(None, (verb.example, verb.shell_example)))
        parts += [f"## `{verb.name}`", f"`{verb.usage}`", f"{verb.summary}\n{verb.details}".strip()]
        parts.append(f"```text\n{examples}\n```")
    return "\n\n".join(parts) + "\n"


def ops_page():
    context, parts = pten.IrContext(), [OPS_HEAD.strip()]
    for name in context.dialect_names():
        dialect = context.dialect(name)
        ops = sorted(dialect.ops.items())
        rows = [[f"`{mnemonic}`", f"`{signature(op)}`", op.summary] for mnemonic, op in ops]
        parts += [f"## `{name}`", dialect.summary, table(["Op", "Signature", "Summary"], rows)]
    return "\n\n".join(parts) + "\n"


PAGES = {"verbs.md": verbs_page, "ops.md": ops_page}

if __name__ == "__main__":
    for file_name, page in PAGES.items():
        Path(__file__).with_name(file_name).write_text(page(), encoding="utf-8")
