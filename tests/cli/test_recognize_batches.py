import os
import signal
import subprocess
import sys

import psutil
import pytest

from tests.command import SAMPLE_TEXT, archive, call, finish, put, run, started

posix = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
# Their JSON is more than a pipe holds, so a run cannot end before the test has read it.
PHOTOS = 200


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    return folder, archive(folder, PHOTOS)


def test_workers_give_the_same_output_as_one_process(tmp_path):
    archive(tmp_path / "in", 40)
    put(tmp_path / "in/p0020.jpg", b"")
    one, three = (
        run("recognize", tmp_path / "in", "--jobs", jobs, "--format", "json", "-o", tmp_path / jobs)
        for jobs in "13"
    )
    assert (one.code, one.stdout, one.notices) == (three.code, three.stdout, three.notices)
    assert (one.code, len(one.records)) == (1, 40)
    assert len(list((tmp_path / "3").iterdir())) == 39


@posix
@pytest.mark.parametrize(
    ("jobs", "signal_name"), [(1, "SIGINT"), (2, "SIGINT"), (2, "SIGTERM"), (2, "SIGKILL")]
)
def test_an_interrupted_run_leaves_whole_rows_and_resumes(photos, tmp_path, jobs, signal_name):
    folder, expected = photos
    rows = tmp_path / "rows.csv"
    arguments = ["recognize", folder, "-c", rows, "--jobs", jobs, "--format", "json"]
    with started(*arguments) as process:
        for _ in range(3):
            process.stdout.readline()
        os.killpg(process.pid, getattr(signal, signal_name))
        outcome = finish(process)
    if signal_name != "SIGKILL":
        assert outcome.code == 130
        assert outcome.notices == ["alprs: interrupted; add --resume to go on"]
    written = rows.read_text()
    assert written.endswith("\n")
    assert expected.startswith(written)
    resumed = run(*arguments, "--resume")
    assert 0 < len(resumed.records) == PHOTOS - written.count("\n")
    assert (resumed.code, rows.read_text()) == (0, expected)
    assert list(tmp_path.iterdir()) == [rows]


def test_a_killed_worker_costs_no_photo(photos, tmp_path):
    folder, expected = photos
    rows = tmp_path / "rows.csv"
    with started("recognize", folder, "-c", rows, "--jobs", 2, "--format", "json") as process:
        process.stdout.readline()
        psutil.Process(process.pid).children()[-1].kill()
        outcome = finish(process)
    assert (outcome.code, outcome.notices, rows.read_text()) == (0, [], expected)


def test_workers_do_not_outlive_a_killed_parent(photos):
    with started("recognize", photos[0], "--jobs", 2, "--format", "json") as process:
        process.stdout.readline()
        assert len(psutil.Process(process.pid).children()) >= 2
        process.kill()
        finish(process)  # the pipes close only when all workers have gone


def test_workers_can_be_spawned_as_on_windows_and_macos(tmp_path):
    expected = archive(tmp_path / "in", 40)
    script = (
        "import alprs.batch.processes as p, alprs.cli; p._START_METHOD = 'spawn'; alprs.cli.main()"
    )
    arguments = ["recognize", tmp_path / "in", "-c", tmp_path / "rows.csv", "--jobs", "2"]
    subprocess.run([sys.executable, "-c", script, *arguments], check=True, timeout=300)
    assert (tmp_path / "rows.csv").read_text() == expected


def test_resume_retries_failures_and_names_rows_that_fit_no_input(tmp_path):
    for name in ["=1+1.jpg", "a.jpg", "a.png", "sub/b.jpg"]:
        put(tmp_path / "in" / name)
    broken, gone = put(tmp_path / "in/late.jpg", b""), put(tmp_path / "in/gone.jpg")
    arguments = ["recognize", tmp_path / "in", "-c", tmp_path / "rows.csv", "--resume"]
    assert call(*arguments).code == 1
    put(broken)
    gone.unlink()
    outcome = call(*arguments)
    (line,) = outcome.stdout.splitlines()
    assert line.startswith(f"{broken}: {SAMPLE_TEXT}")
    assert outcome.notices == [
        "alprs: resuming after 4 input(s) that have their rows; "
        "1 other name(s) fit no input, such as 'gone'"
    ]


def test_resume_knows_a_name_whose_accents_are_stored_another_way(tmp_path):
    put(tmp_path / "in/sa\N{COMBINING TILDE}o.jpg")
    rows = put(tmp_path / "rows.csv", "são ,ABC1234\n".encode())
    outcome = call("recognize", tmp_path / "in", "-c", rows, "--resume")
    assert outcome.stdout == ""
    assert outcome.notices == ["alprs: resuming after 1 input(s) that have their rows"]
