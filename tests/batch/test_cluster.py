"""A real Dask scheduler and real worker processes, all on loopback."""

import json
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import dataclass

import pytest

from alprs.resources import MODELS, TEMPLATES
from tests.command import SAMPLE_TEXT, archive, call, finish, put, run, started

distributed = pytest.importorskip("distributed")

ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@dataclass
class Cluster:
    address: str
    scheduler: subprocess.Popen
    workers: list[subprocess.Popen]


@pytest.fixture
def cluster(tmp_path):
    # The workers run elsewhere than the command, so relative paths mean nothing to them.
    home = tmp_path / "cluster"
    home.mkdir()
    contact = ["--scheduler-file", "scheduler.json"]
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *contact, *ON_LOOPBACK]
            process = subprocess.Popen(command, cwd=home, stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0")
        options = ["--no-nanny", "--nthreads", "1", "--local-directory", "."]
        workers = [start("worker", *options) for _ in range(2)]
        with distributed.Client(scheduler_file=str(home / contact[1]), timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            address = client.scheduler.address
        yield Cluster(address, scheduler, workers)


def test_a_killed_worker_loses_and_doubles_no_photo(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    expected = archive(tmp_path / "in", 400)
    arguments = ["recognize", "in", "-c", "rows.csv", "--format", "json"]
    with started(*arguments, "--scheduler", cluster.address) as process:
        first = [json.loads(process.stdout.readline()) for _ in range(20)]
        cluster.workers[0].kill()
        outcome = finish(process)
    assert (outcome.code, outcome.notices) == (0, [])
    assert (tmp_path / "rows.csv").read_text() == expected
    assert len({record["source"] for record in first + outcome.records}) == 400


def test_workers_need_no_file_and_a_lost_scheduler_leaves_rows_to_resume(
    cluster, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(MODELS / "paper", "model")
    shutil.copy(TEMPLATES / "layouts/br.toml", "own.toml")
    inputs = [put(tmp_path / "a.jpg").name, put(tmp_path / "empty.jpg", b"").name]
    arguments = ["recognize", *inputs, "--model", "model", "--region", "own.toml"]
    there = run(*arguments, "-o", "out", "--scheduler", cluster.address)
    here = call(*arguments)
    assert (there.code, there.stdout, there.notices) == (1, here.stdout, here.notices)
    assert SAMPLE_TEXT in there.stdout
    assert (tmp_path / "out/a_output.png").exists()

    expected = archive(tmp_path / "in", 400)
    arguments = ["recognize", "in", "-c", "rows.csv", "--format", "json"]
    with started(*arguments, "--scheduler", cluster.address) as process:
        process.stdout.readline()
        cluster.scheduler.kill()
        outcome = finish(process)
    assert outcome.code == 1
    assert outcome.notices == [f"alprs: stopped: lost the Dask scheduler at {cluster.address}"]
    assert expected.startswith((tmp_path / "rows.csv").read_text())


def test_an_address_without_a_scheduler_gets_one_line(tmp_path, monkeypatch):
    monkeypatch.setattr("alprs.batch.cluster.CONNECT_SECONDS", 0.5)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        outcome = call("recognize", put(tmp_path / "a.jpg"), "--scheduler", address)
    (line,) = outcome.notices
    assert outcome.code == 2
    assert f"no Dask scheduler answers at {address}" in line


def test_without_dask_the_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    outcome = call("recognize", put(tmp_path / "a.jpg"), "--scheduler", "unused")
    assert outcome.code == 2
    assert "the extra `cluster`" in outcome.stderr
