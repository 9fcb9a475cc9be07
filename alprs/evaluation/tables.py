"""One table as plain text, Markdown or LaTeX. The first row is the header; cells stay text."""

import re
from collections.abc import Callable, Sequence

from tabulate import LATEX_ESCAPE_RULES, tabulate

from alprs.outputs.lines import printable

type Rows = Sequence[Sequence[object]]

_MARKDOWN_SYMBOLS = re.compile(r"([\\`*_\[\]<>|~$&])")
_LATEX_SYMBOLS = str.maketrans(
    {
        **LATEX_ESCAPE_RULES,
        # At the start of a row, the line break before it would take these for its options.
        **{symbol: f"{{{symbol}}}" for symbol in "[]*"},
        "|": r"\textbar{}",
        "–": "--",
        "×": r"$\times$",
    }
)


def text_table(rows: Rows) -> str:
    return _table(rows, "plain", printable)


def markdown_table(rows: Rows) -> str:
    """Without padding, so that one changed cell changes one line of a document."""
    header, rule, *body = re.sub(" +", " ", _table(rows, "github", markdown_text)).splitlines()
    return "\n".join((header, re.sub("-+", " --- ", rule), *body))


def latex_table(rows: Rows) -> str:
    return _table(rows, "latex_raw", latex_text)


def markdown_text(text: str) -> str:
    return _MARKDOWN_SYMBOLS.sub(r"\\\1", printable(text))


def latex_text(text: str) -> str:
    return printable(text).translate(_LATEX_SYMBOLS)


def _table(rows: Rows, style: str, escape: Callable[[str], str]) -> str:
    header, *body = ([escape(str(cell)) for cell in row] for row in rows)
    return tabulate(body, header, style, disable_numparse=True)
