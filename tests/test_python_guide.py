"""The programs of the guides: they run, and they pass `mypy --strict`."""

import subprocess
import sys

import pytest

from tests.command import SAMPLE_TEXT
from tests.guides import DOCS, blocks

QUIET_WORKERS = 'import sys\nif __name__ != "__main__":\n    sys.stdout = None\n'
"""A worker runs the script again as it starts, and would repeat what the examples print."""


def program(*names):
    return "\n".join(code for code, _ in blocks(*names))


def output(name, folder):
    """As a script, since one example starts worker processes."""
    (folder / "example.py").write_text(QUIET_WORKERS + program(name), encoding="utf-8")
    command = [sys.executable, "example.py"]
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout.decode()


def test_the_examples_run_and_read_the_sample(tmp_path):
    lines = output("python.md", tmp_path).splitlines()
    assert [SAMPLE_TEXT in line for line in lines] == [True] * 7
    assert (tmp_path / "drawn.png").exists()


def test_the_examples_of_evaluate_and_explain_run(tmp_path):
    assert "| Measure | paper | mine |" in output("evaluate.md", tmp_path)
    output("explain.md", tmp_path)
    assert SAMPLE_TEXT in (tmp_path / "steps.html").read_text(encoding="utf-8")


def test_the_examples_pass_mypy_strict(tmp_path):
    pytest.importorskip("mypy")
    guides = ["python.md"], ["evaluate.md"], ["explain.md"], ["lesson.md", "lesson-answers.md"]
    files = [tmp_path / f"guide_{number}.py" for number in range(len(guides))]
    for file, names in zip(files, guides, strict=True):
        file.write_text(program(*names), encoding="utf-8")
    command = [sys.executable, "-m", "mypy", "--strict", *files]
    done = subprocess.run(command, cwd=DOCS.parent, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
