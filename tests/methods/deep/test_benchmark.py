import re

import pytest

from benchmarks import deep


def test_the_section_has_a_row_for_each_width(tmp_path):
    pytest.importorskip("onnx")
    rows = re.findall(r"^\| ([\d.]+)(?: \| [\d.]+){3} \|$", deep.section(tmp_path, True), re.M)
    assert rows == ["1", "0.25"]
