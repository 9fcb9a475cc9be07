import os
import sys
import threading

import pytest

from alprs.watch.console import show


@pytest.mark.skipif(sys.platform == "win32", reason="a pipe cannot be asked for room there")
def test_a_pipe_that_nobody_reads_holds_nothing_up_and_keeps_whole_lines():
    reading, writing = os.pipe()
    with os.fdopen(reading) as reader, os.fdopen(writing, "w") as stream:
        lines = [f"{number:099}\n" for number in range(20_000)]
        writer = threading.Thread(
            target=lambda: [show(line, stream) for line in lines], daemon=True
        )
        writer.start()
        writer.join(60)
        assert not writer.is_alive()
        kept = os.read(reading, 1 << 22).decode().splitlines(keepends=True)
        assert kept and kept == lines[: len(kept)]
        show("later\n", stream)
        assert reader.readline() == "later\n"
