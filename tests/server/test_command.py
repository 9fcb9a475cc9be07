import signal
import socket

import httpx
import psutil
import pytest
from typer.testing import CliRunner

from alprs import AlprsError
from alprs.cli import app
from tests.server.serving import PHOTO, serving
from tests.video.doubles import wait_until


@pytest.fixture
def started(monkeypatch):
    """Runs the command up to the point where it would listen; gives the address and access."""
    bound, accesses, create_server = [], [], socket.create_server

    def on_loopback(address, **_):
        bound.append(address[0])
        return create_server(("127.0.0.1", 0))

    def run(listener, settings, access, *_):
        listener.close()
        accesses.append(access)

    def start(*options, token=""):
        environment = {"ALPRS_TOKEN": token}
        CliRunner().invoke(app, ["serve", *options], env=environment, catch_exceptions=False)
        return bound[0], accesses[0].restricted

    monkeypatch.setattr(socket, "create_server", on_loopback)
    monkeypatch.setattr("alprs.server.run.run", run)
    return start


@pytest.mark.parametrize(
    ("options", "token", "expected"),
    [
        ("", "", ("127.0.0.1", False)),
        ("--host localhost", "", ("127.0.0.1", False)),
        ("--host 0.0.0.0", "s3cret", ("0.0.0.0", True)),
        ("--host 0.0.0.0 --open", "", ("0.0.0.0", False)),
        ("--host 0.0.0.0 --open-to 192.0.2.7", "", ("0.0.0.0", True)),
    ],
)
def test_where_it_listens(started, options, token, expected):
    assert started(*options.split(), token=token) == expected


@pytest.mark.parametrize(
    ("options", "token", "cause"),
    [
        ("--host 0.0.0.0", "", "ALPRS_TOKEN"),
        ("--host 0", " ", "ALPRS_TOKEN"),
        ("--host ::", "", "ALPRS_TOKEN"),
        ("--open", "s3cret", "cannot go with"),
        ("--open-to frigate", "", "--open-to: 'frigate'"),
    ],
)
def test_wrong_calls(started, options, token, cause):
    with pytest.raises(AlprsError, match=cause):
        started(*options.split(), token=token)


def test_a_port_in_use_is_named(server):
    port = httpx.URL(server.url).port
    with pytest.raises(AlprsError, match=f"cannot listen on '127.0.0.1', port {port}"):
        CliRunner().invoke(app, ["serve", "--port", str(port)], catch_exceptions=False)


def test_reader_options_a_dead_worker_and_ctrl_c():
    with serving("--roi", "0,0,100,100") as server:
        assert server.post("/v1/recognize").json()["plates"] == []

        [worker] = server.workers()
        worker.suspend()
        with server.begin_upload(len(PHOTO)) as connection:
            connection.sendall(PHOTO)
            wait_until(lambda: server.pending() == 1)
            worker.kill()
            assert connection.recv(100).startswith(b"HTTP/1.1 503")
        assert server.post("/v1/recognize").status_code == 200

        workers = server.workers()
        with server.begin_upload(len(PHOTO)) as connection:
            wait_until(lambda: server.pending() == 1)
            server.process.send_signal(signal.SIGINT)
            connection.sendall(PHOTO)
            assert connection.recv(100).startswith(b"HTTP/1.1 200")
        assert server.process.wait(60) == 0
    assert not any(map(psutil.Process.is_running, workers))
