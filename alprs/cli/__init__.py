"""The `alprs` command. Its modules import OpenCV, Numba and NumPy only inside functions."""

import sys
from importlib import import_module
from importlib.util import find_spec

import typer

from alprs.errors import AlprsError

app = typer.Typer(
    help="Read licence plates with classical computer vision.",
    no_args_is_help=True,
    add_completion=False,
    # Rich's tracebacks can show local values, and a stream's address may hold a password.
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.callback()(lambda: None)
for _name in ("recognize", "evaluate", "explain", "serve", "train"):
    try:
        if find_spec(f"alprs.cli.{_name}"):
            app.command(_name)(getattr(import_module(f"alprs.cli.{_name}"), _name))
    except Exception as _error:
        print(f"alprs: {_name} is unavailable: {_error!r}", file=sys.stderr)


def main() -> None:
    try:
        app(prog_name="alprs")
    except AlprsError as error:
        print(f"alprs: {error}", file=sys.stderr)
        sys.exit(2)
