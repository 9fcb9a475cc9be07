"""One table as plain text, Markdown or LaTeX. The first row is the header; cells stay text."""

import re
from collections.abc import Callable, Sequence

from alprs.outputs.lines import printable

Rows = Sequence[Sequence[object]]

_LATEX = {
    **{symbol: f"\\{symbol}" for symbol in "&%$#_{}"},
    **{symbol: f"{{{symbol}}}" for symbol in "[]*"},  # or \\ would take them for its options
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "–": "--",
    "×": r"$\times$",
}


def text_table(rows: Rows) -> str:
    cells = _escaped(rows, str)
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ("   ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
    return "\n".join(lines)


def markdown_table(rows: Rows) -> str:
    header, *body = _escaped(rows, lambda cell: re.sub(r"([\\`*_\[\]<>|~$&])", r"\\\1", cell))
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *body))


def latex_table(rows: Rows) -> str:
    header, *body = _escaped(rows, lambda cell: cell.translate(str.maketrans(_LATEX)))
    header_line, *lines = (" & ".join(row) + r" \\" for row in (header, *body))
    begin = rf"\begin{{tabular}}{{l{'r' * (len(header) - 1)}}}"
    return "\n".join(
        (begin, r"\hline", header_line, r"\hline", *lines, r"\hline", r"\end{tabular}")
    )


def _escaped(rows: Rows, escape: Callable[[str], str]) -> list[list[str]]:
    return [[escape(printable(str(cell))) for cell in row] for row in rows]
