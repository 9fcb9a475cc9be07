from alprs.evaluation.tables import latex_table, markdown_table, text_table

ROWS = [["Name", "a|b"], ["\\input{x}_1 & <i>", "5% (1–9)"], ["two\nlines", 3]]


def test_text_columns_line_up():
    assert text_table([["a", "b"], ["long\x1b", 1]]) == "a          b\nlong\\x1b   1"


def test_cells_stay_text_in_markdown():
    assert markdown_table(ROWS).splitlines() == [
        r"| Name | a\|b |",
        "| --- | --- |",
        r"| \\input{x}\_1 \& \<i\> | 5% (1–9) |",
        r"| two\\nlines | 3 |",
    ]


def test_cells_stay_text_in_latex():
    lines = latex_table(ROWS).splitlines()
    assert lines[0] == r"\begin{tabular}{lr}"
    assert (
        lines[4] == r"\textbackslash{}input\{x\}\_1 \& \textless{}i\textgreater{} & 5\% (1--9) \\"
    )
