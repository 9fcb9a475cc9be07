import os
import shutil
import subprocess
import sys
from pathlib import Path

import alprs
from alprs.resources import TEMPLATES
from tests.command import SAMPLE_TEXT, archive, run

SMALL_KERNEL = """
import numpy as np
from alprs.core.jit import kernel

def doubled(values):
    return values[0] + values[0]

doubled.__module__ = "alprs.core.jit"
print(kernel(doubled)(np.ones(1)))
"""


def test_the_first_run_says_that_it_compiles_and_only_it_does(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(SMALL_KERNEL)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}

    def notices():
        done = subprocess.run(
            [sys.executable, script], env=environment, capture_output=True, text=True, check=True
        )
        assert done.stdout == "2.0\n"
        return done.stderr.splitlines()

    compiling = ["alprs: compiling for this processor; later runs start at once"]
    assert (notices(), notices()) == (compiling, [])
    for file in (tmp_path / "cache").rglob("*.nb?"):
        file.write_bytes(file.read_bytes()[:50])
    assert (notices(), notices()) == (compiling, [])


AFTER_A_BLANK_PHOTO = """
import sys, numba, numpy, alprs

alprs.recognize(numpy.zeros((9, 9), "u1"))
modules = [module for name, module in sys.modules.items() if name.startswith("alprs.")]
kernels = [x for m in modules for x in vars(m).values() if numba.extending.is_jitted(x)]
print(len(kernels) > 20, [kernel.__name__ for kernel in kernels if len(kernel.signatures) != 1])
"""


def test_the_first_photo_compiles_every_kernel_whatever_it_shows(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-c", AFTER_A_BLANK_PHOTO]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert done.stdout == "True []\n"


def test_it_runs_where_nothing_can_be_written_and_workers_do_not_each_compile(tmp_path):
    package = tmp_path / "install/alprs"
    shutil.copytree(Path(alprs.__file__).parent, package, ignore=shutil.ignore_patterns("__pyc*"))
    shutil.copytree(TEMPLATES, package / "templates", dirs_exist_ok=True)
    # A file in the place of each folder stops even root, whom permissions do not.
    for folder in [file.parent for file in package.rglob("__init__.py")]:
        (folder / "__pycache__").touch()
    home = tmp_path / "home"
    home.touch()
    environment = os.environ | dict.fromkeys(["HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"], str(home))
    environment.pop("NUMBA_CACHE_DIR", None)
    archive(tmp_path / "in", 33)
    outcome = run("recognize", tmp_path / "in", "--jobs", 2, env=environment, cwd=package.parent)
    assert (outcome.code, outcome.stdout.count(SAMPLE_TEXT)) == (0, 22)
    (notice,) = outcome.stderr.splitlines()
    assert "compiling" in notice
    assert "set NUMBA_CACHE_DIR" in notice
