"""python -m benchmarks DATA [SECTION]... [--quick]

Prints the tables of docs/benchmarks.md as Markdown. Each section is a module of this folder with
`section(data, quick)`.
"""

import argparse
import platform
import re
import sys
import traceback
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from time import perf_counter

SECTIONS = {
    "speed": "Speed",
    "accuracy": "Accuracy",
    "rewritten": "Hard conditions",
    "rendered": "Rendered motorcycle scenes",
    "ablation": "What each change buys",
    "adaptation": "Adapting to a camera",
    "startup": "Start-up",
    "batch": "Batches",
    "video": "Video",
    "server": "Server",
    "gate": "Opening a gate",
    "watch": "Eight cameras",
    "log": "Searching the log",
    "commands": "Evaluating and training",
    "rebuild": "Building the shipped model",
    "deep": "The deep networks",
}
_PACKAGES = ("alprs", "opencv-contrib-python-headless", "numpy", "numba")


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks", description="Measure alprs.")
    parser.add_argument("data", type=Path, help="the folder that holds br, eu and the other sets")
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)}; default: all")
    parser.add_argument("--quick", action="store_true", help="a few photos, to see that it runs")
    arguments = parser.parse_intermixed_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"unknown section {min(unknown)}; the sections are {', '.join(SECTIONS)}")
    if not (arguments.data / "br").is_dir():
        parser.error(f"{arguments.data} has no folder br; see docs/benchmarks.md for the sets")

    from alprs.recognition.pool import use_one_thread
    from benchmarks.peer import describe_peer

    use_one_thread()
    try:
        peer = describe_peer()
    except (OSError, RuntimeError) as error:
        parser.error(str(error))
    print(_machine(), peer + " A quick run: its figures mean little." * arguments.quick, flush=True)
    done = [_run(name, arguments.data, arguments.quick) for name in arguments.sections or SECTIONS]
    return 0 if all(done) else 1


def _run(name: str, data: Path, quick: bool) -> bool:
    """A section that fails does not cost the others their turn."""
    start = perf_counter()
    try:
        tables = import_module(f"benchmarks.{name}").section(data.resolve(), quick)
    except Exception:
        traceback.print_exc()
        print(f"{name}: failed", file=sys.stderr)
        return False
    print(f"\n## {SECTIONS[name]}\n\n{tables.strip()}", flush=True)
    print(f"{name}: {perf_counter() - start:.0f} s", file=sys.stderr)
    return True


def _machine() -> str:
    import cv2

    # On Linux, `platform` gives only the architecture.
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return (
        f"Measured on {model[1] if model else platform.processor()} ({platform.machine()}),"
        f" {cv2.getNumberOfCPUs()} cores, {platform.system()}, Python {platform.python_version()},"
        f" {', '.join(f'{package} {version(package)}' for package in _PACKAGES)}."
    )


if __name__ == "__main__":
    sys.exit(main())
