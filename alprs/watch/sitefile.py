"""Reading the site file, with its secrets from the environment."""

import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import Any
from urllib.parse import quote

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from alprs.core.errors import AlprsError
from alprs.core.textfiles import read_text
from alprs.watch import site
from alprs.watch.site import Site, Storage

_SECRET = re.compile(r"\$\{([^}]*)\}")
_TABLES: dict[str, type[BaseModel]] = {
    "cameras": site.CameraSettings,
    "webhooks": site.WebhookSettings,
    "mqtt": site.MqttSettings,
    "web": site.WebSettings,
}
type Key = tuple[str | int, ...]


class SiteError(AlprsError):
    """The message names the file and the key, and never a value that may be secret."""

    def __init__(self, path: Path, key: Key, cause: object) -> None:
        name = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in key)
        super().__init__(": ".join(filter(None, (str(path), name.lstrip("."), str(cause)))))


@contextmanager
def blamed_on(path: Path, *key: str | int) -> Iterator[None]:
    """Give an error from inside the key of the site file that caused it."""
    try:
        yield
    except AlprsError as error:
        raise SiteError(path, key, error) from None


def load_site(path: Path) -> Site:
    return _validated(Site, _read_table(path), path)


def load_storage(path: Path) -> Storage:
    table = _read_table(path)
    return _validated(Storage, {k: table[k] for k in Storage.model_fields if k in table}, path)


def _read_table(path: Path) -> dict[str, Any]:
    try:
        table = tomllib.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise SiteError(path, (), f"not valid TOML: {error}") from None
    version = table.get("version")
    if isinstance(version, int) and version > site.VERSION:
        raise SiteError(path, ("version",), f"{version} needs a later release of alprs")
    return table


def _validated[T: Storage](model: type[T], table: dict[str, Any], path: Path) -> T:
    try:
        values = _with_secrets(table, (), path)
        return model.model_validate(values, context={"folder": path.absolute().parent})
    except RecursionError:
        raise SiteError(path, (), "its tables are nested too deeply") from None
    except ValidationError as error:
        # A misspelt key is also a missing one, and the spelling is the better clue.
        first = min(error.errors(), key=lambda details: details["type"] != "extra_forbidden")
        raise SiteError(path, first["loc"], _cause(first)) from None


def _cause(details: ErrorDetails) -> str:
    table, key = str(details["loc"][0]) if details["loc"] else "", details["loc"][-1:]
    if details["type"] == "extra_forbidden":
        if key[0] in Site.model_fields:
            return "unknown key here; it belongs at the top of the file, above the first table"
        keys = list((_TABLES[table] if details["loc"][1:] else Site).model_fields)
        close = get_close_matches(str(key[0]).lower(), keys, 1)
        hint = f"did you mean {close[0]}?" if close else f"the keys are {', '.join(keys)}"
        return f"unknown key; {hint}"
    if key == (table,) and table in _TABLES:
        heading = f"[[{table}]]" if table in ("cameras", "webhooks") else f"[{table}]"
        return f"expected a table that starts with the line {heading}"
    if details["type"] == "missing":
        return "this key is missing"
    return details["msg"].removeprefix("Value error, ").replace("Input should be", "expected")


def _with_secrets(value: Any, key: Key, path: Path) -> Any:
    if isinstance(value, dict):
        return {name: _with_secrets(item, (*key, name), path) for name, item in value.items()}
    if isinstance(value, list):
        return [_with_secrets(item, (*key, place), path) for place, item in enumerate(value)]
    if not isinstance(value, str):
        return value

    def secret(match: re.Match[str]) -> str:
        if not (found := os.environ.get(match[1])):
            raise SiteError(path, key, f"the environment variable {match[1]} is not set")
        before, after = value[: match.start()], value[match.end() :]
        in_login = re.fullmatch("[^/]+://[^/]*", before) and re.match("[^/]*@", after)
        in_query = "?" in before and before.endswith("=")
        if key[-1] != "url" or not (in_login or in_query):
            return found
        # With no colon beside it, the variable holds both the user and the password.
        whole_login = before.endswith("://") and after.startswith("@")
        return quote(os.fsencode(found), safe=":" if whole_login else "")

    return _SECRET.sub(secret, value)
