import re
from pathlib import Path

from tests.command import SAMPLE_TEXT

GUIDE = Path(__file__).parents[1] / "docs/python.md"


def test_the_examples_run_and_read_the_sample(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall("```python\n(.*?)```", GUIDE.read_text("utf-8"), re.DOTALL)), {})
    lines = capsys.readouterr().out.splitlines()
    assert [SAMPLE_TEXT in line for line in lines] == [True] * 4
    assert (tmp_path / "drawn.png").exists()
