"""The log: visits in SQLite, and their pictures as files beside it."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from alprs.core.errors import AlprsError
from alprs.watch.plates import twin
from alprs.watch.search import Search
from alprs.watch.visit import PICTURES, Pictures, Visit

VERSION = 1
FILE_NAME = "log.sqlite"
_NO_END = 2**63 - 1
_BATCH = 500
"""Rows are read and deleted in batches, so that nobody holds the database for long."""
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE visits (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    time REAL NOT NULL,
    camera TEXT NOT NULL,
    plate TEXT NOT NULL,
    twin TEXT,
    frame_width INTEGER NOT NULL,
    frame_height INTEGER NOT NULL,
    record TEXT NOT NULL
);
-- A pattern such as *34 has to try every row; this holds all that it needs, without the records.
CREATE INDEX search ON visits (number, time, camera, plate, twin);
CREATE INDEX age ON visits (time);
CREATE TABLE deliveries (receiver TEXT PRIMARY KEY, last_number INTEGER NOT NULL);
PRAGMA user_version = {VERSION};
COMMIT;
"""
_COLUMNS = "record, frame_width, frame_height, number"


class LogError(AlprsError):
    """The log cannot be used as it is: damaged, not ours to read, or from a later release."""


class LogUnavailableError(LogError):
    """The disk is full or failing, or another program holds the log. This may pass."""


class Log:
    """Each call has a connection of its own, so threads and processes can share a log."""

    def __init__(self, folder: Path, patience_seconds: float = 30) -> None:
        self.folder, self.path = folder, folder / FILE_NAME
        self._patience_seconds = patience_seconds
        self._kept_open: sqlite3.Connection | None = None
        self._holds_deleted = True

    def prepare(self, receivers: Iterable[str] = ()) -> None:
        """Create the log if need be. A receiver that is new to it gets only later visits."""
        with self._translated_errors():
            if not self.path.exists():
                self.path.touch(0o600)
        with self._connected(may_be_empty=True) as database:
            database.execute("PRAGMA journal_mode = WAL")
            if not _version(database):
                database.executescript(_SCHEMA)
            database.executemany(
                "INSERT OR IGNORE INTO deliveries SELECT ?, ifnull(max(number), 0) FROM visits",
                [(receiver,) for receiver in receivers],
            )
            # While one connection stays, the others need not set up the write-ahead files anew.
            self._kept_open = self._kept_open or self._connect()

    def check_readable(self) -> None:
        """SQLite has one message for all the reasons why a file does not open."""
        try:
            self.path.stat()
        except FileNotFoundError:
            raise LogError(f"{self.path}: no log yet; `alprs watch` starts it") from None
        except OSError as error:
            raise LogError(f"{self.path}: {error.strerror}; only its owner may read it") from None

    def close(self) -> None:
        if self._kept_open:
            self._kept_open.close()
            self._kept_open = None

    def add(self, *visits: Visit) -> None:
        """Each takes the place of the one that it `replaces`. Adding one twice changes nothing."""
        replaced = [id_ for visit in visits if (id_ := visit.record["replaces"])]
        with self._translated_errors():
            for earlier in filter(None, map(self.by_id, replaced)):
                self.delete_pictures(earlier)
        with self._connected() as database:
            database.executemany(
                "INSERT OR IGNORE INTO visits VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
                map(_row, visits),
            )
            database.executemany("DELETE FROM visits WHERE id = ?", [[id_] for id_ in replaced])

    def write_pictures(self, visit: Visit, pictures: Pictures) -> None:
        """Both or neither."""
        with self._translated_errors():
            try:
                (self.folder / PICTURES).mkdir(0o700, exist_ok=True)
                for name, content in zip(visit.picture_names, pictures, strict=True):
                    _write_private(self.folder / name, content)
            except OSError:
                self.delete_pictures(visit)
                raise

    def read_pictures(self, visit: Visit) -> Pictures:
        try:
            return Pictures(*((self.folder / name).read_bytes() for name in visit.picture_names))
        except OSError:
            return Pictures()

    def delete_pictures(self, visit: Visit) -> None:
        for name in visit.picture_names:
            (self.folder / name).unlink(missing_ok=True)
            with suppress(OSError):  # it goes with the day's last picture
                (self.folder / name).parent.rmdir()

    def find(self, search: Search) -> Iterator[Visit]:
        """In the order in which they were logged."""
        after = 0
        while batch := self.following(after, search, _BATCH):
            yield from batch
            if len(batch) < _BATCH:
                return
            after = batch[-1].number

    def following(self, after: int, search: Search, limit: int) -> list[Visit]:
        """The first visits after this number."""
        return self._search(search, after, _NO_END, "ASC", limit)

    def latest(
        self, search: Search, limit: int, *, after: int = 0, before: int | None = None
    ) -> list[Visit]:
        """The last visits between these numbers, the newest first."""
        return self._search(search, after, before or _NO_END, "DESC", limit)

    def by_id(self, id_: str) -> Visit | None:
        return next(iter(self._select("WHERE id = ?", [id_])), None)

    def delivered_to(self, receiver: str) -> int:
        """The number of the last visit that the receiver has had."""
        with self._connected() as database:
            query = "SELECT ifnull(max(last_number), 0) FROM deliveries WHERE receiver = ?"
            return int(database.execute(query, [receiver]).fetchone()[0])

    def mark_delivered(self, receiver: str, number: int) -> None:
        with self._connected() as database:
            database.execute("REPLACE INTO deliveries VALUES (?, ?)", [receiver, number])

    def expire(self, before: float) -> int:
        """Delete a batch of the visits older than this, and return how many they were."""
        visits = self._select("INDEXED BY age WHERE time < ? LIMIT ?", [before, _BATCH])
        if visits:
            self._delete(visits)
            self._holds_deleted = True
        if self._holds_deleted:
            self._holds_deleted = not self._flush()
        return len(visits)

    def erase(self, plate: str) -> int:
        """Delete a vehicle's visits, and its plate wherever another visit mentions it."""
        count = 0
        while visits := self.following(0, Search(plate), _BATCH):
            self._delete(visits)
            count += len(visits)
        for text in filter(None, (plate, twin(plate))):
            mentions = self._select("WHERE instr(record, ?)", [json.dumps(text)])
            changes = [(json.dumps(_without(text, v.record)), v.number) for v in mentions]
            with self._connected() as database:
                database.executemany("UPDATE visits SET record = ? WHERE number = ?", changes)
        with self._connected() as database:
            database.execute("VACUUM")  # a row that once moved may have left a copy behind
        if not self._flush():
            raise LogUnavailableError(f"{self.path}: another program is reading it; erase again")
        return count

    def delete_stray_pictures(self) -> None:
        """A crash between a visit's pictures and its row leaves files that nothing would expire."""
        with self._connected() as database:
            days = sorted(self.folder.glob(f"{PICTURES}/????-??-??"), key=os.path.getmtime)
            for day in days[-2:]:
                for picture in day.glob("????????-????-????-????-????????????*.jpg"):
                    id_ = picture.stem.removesuffix("-plate")
                    if not database.execute("SELECT 1 FROM visits WHERE id = ?", [id_]).fetchone():
                        picture.unlink()

    def _flush(self) -> bool:
        """Try to empty the write-ahead file, which holds deleted rows until then."""
        with self._connected() as database:
            return not database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

    def _delete(self, visits: list[Visit]) -> None:
        with self._translated_errors():
            for visit in visits:  # first, which makes room to delete the rows on a full disk
                self.delete_pictures(visit)
        with self._connected() as database:
            database.executemany("DELETE FROM visits WHERE id = ?", [[v.id] for v in visits])

    def _search(
        self, search: Search, after: int, before: int, order: str, limit: int
    ) -> list[Visit]:
        conditions = {
            "after": "number > :after",
            "before": "number < :before",
            "since": "time >= :since",
            "until": "time < :until",
            "camera": "camera = :camera",
            "pattern": "(plate GLOB :pattern OR twin GLOB :pattern)",
        }
        values = vars(search) | {"after": after, "before": before, "limit": limit}
        wanted = [sql for name, sql in conditions.items() if values[name] is not None]
        clauses = f"WHERE {' AND '.join(wanted)} ORDER BY number {order} LIMIT :limit"
        return self._select(f"INDEXED BY search {clauses}", values)

    def _select(self, clauses: str, values: Sequence[Any] | dict[str, Any]) -> list[Visit]:
        with self._connected() as database:
            rows = database.execute(f"SELECT {_COLUMNS} FROM visits {clauses}", values).fetchall()
        return [Visit(json.loads(record), (w, h), number) for record, w, h, number in rows]

    @contextmanager
    def _connected(self, *, may_be_empty: bool = False) -> Iterator[sqlite3.Connection]:
        with self._translated_errors(), closing(self._connect()) as database, database:
            version = _version(database)
            if version > VERSION:
                raise LogError(f"{self.path}: written by a later release of alprs; upgrade")
            if not version and not may_be_empty:
                raise LogUnavailableError(f"{self.path}: the log has not been set up yet")
            yield database

    def _connect(self) -> sqlite3.Connection:
        address = f"{self.path.absolute().as_uri()}?mode=rw"
        database = sqlite3.connect(
            address, timeout=self._patience_seconds, uri=True, check_same_thread=False
        )
        database.executescript(
            "PRAGMA secure_delete = ON; PRAGMA synchronous = FULL; PRAGMA user_version"
        )
        return database

    @contextmanager
    def _translated_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise LogUnavailableError(f"{self.path}: {error}") from None
        except sqlite3.DatabaseError as error:
            raise LogError(f"{self.path}: {error}; move it away to start a new log") from None
        except OSError as error:
            raise LogUnavailableError(f"{self.folder}: {error.strerror}") from None


def _version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def _row(visit: Visit) -> tuple[Any, ...]:
    plate = visit.plate
    searched = visit.start.timestamp(), visit.camera, plate.text, twin(plate.text, plate.country)
    return visit.id, *searched, *visit.frame_size, json.dumps(visit.record)


def _without(text: str, record: dict[str, Any]) -> dict[str, Any]:
    [plate] = record["plates"]
    candidates = [candidate for candidate in plate["candidates"] if candidate["text"] != text]
    possibly = None if record["possibly"] == text else record["possibly"]
    return record | {"plates": [plate | {"candidates": candidates}], "possibly": possibly}


def _write_private(path: Path, content: bytes) -> None:
    path.parent.mkdir(0o700, exist_ok=True)
    path.touch(0o600)
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
