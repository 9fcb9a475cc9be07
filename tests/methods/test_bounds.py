import os
import subprocess
import sys
from pathlib import Path


def test_no_image_makes_a_kernel_read_out_of_bounds(tmp_path):
    # In a process and a cache of their own, since kernels compiled without checks must not serve.
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "pytest", "-q", Path(__file__).with_name("any_image.py")]
    done = subprocess.run(command, env=checked, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-6000:]
