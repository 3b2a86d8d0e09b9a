"""A knowledge base in one SQLite file, which is never changed once it is whole."""

import json
import logging
import sqlite3
from collections.abc import Collection, Iterable
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from dsg.errors import DSGError
from dsg.files import StrPath
from dsg.files.modes import settle_access
from wita_builder.store.base import Claim, Entity, RowShard, Store, claims_by_tail, decode_claims, decode_entity

logger = logging.getLogger(__name__)

# Rows are appended in dump order and indexed afterwards: one external sort, where inserts would seek all over the disk.
_CREATE = """
PRAGMA journal_mode = OFF; PRAGMA cache_size = -200000;
CREATE TABLE info(json TEXT);
CREATE TABLE entities(id TEXT, name TEXT, title TEXT, entity BLOB, claims BLOB);
CREATE TABLE edges(tail TEXT, head TEXT, PRIMARY KEY(tail, head)) WITHOUT ROWID;
CREATE TEMP TABLE tails(json TEXT);
"""
# Each index holds what its look-up returns. Most are for names, which so lie close together and cost one read.
_FINISH = """
BEGIN;
CREATE INDEX by_id ON entities(id, entity);
DELETE FROM entities WHERE rowid IN (
    SELECT old.rowid FROM (SELECT id, max(rowid) AS newest FROM entities GROUP BY id HAVING count(*) > 1) AS repeated
    JOIN entities AS old ON old.id = repeated.id AND old.rowid < newest);
CREATE INDEX by_name ON entities(name, id);
CREATE INDEX by_title ON entities(title, id) WHERE title IS NOT NULL;
INSERT OR IGNORE INTO edges
    SELECT tail.value, entities.id
    FROM entities JOIN tails ON tails.rowid = entities.rowid, json_each(tails.json) AS tail ORDER BY 1, 2;
COMMIT;
"""
_IDS_BY = {
    "title": "SELECT id FROM entities WHERE title = ? LIMIT ?",
    "name": "SELECT id FROM entities WHERE name = ? LIMIT ?",
    "tail": "SELECT head FROM edges WHERE tail = ? LIMIT ?",
}


class EmbeddedStore(Store):
    """An existing folder stands for the file `kb.sqlite` in it."""

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path, "kb.sqlite") if Path(path).is_dir() else Path(path)
        self.location = str(path)

    @cached_property
    def _database(self) -> sqlite3.Connection:
        # Immutable files are read without locks, which network disks often lack.
        return sqlite3.connect(f"{self.path.resolve().as_uri()}?mode=ro&immutable=1", uri=True)

    def _select(self, query: str, *parameters: Any) -> list[Any]:
        try:
            return self._database.execute(query, parameters).fetchall()
        except sqlite3.DatabaseError as error:
            raise DSGError(
                f"{self.path} is not a knowledge base, or is damaged ({error}). "
                "Give --kb another path, or remove the file and run `wita index`."
            ) from error

    def find_info(self) -> dict[str, Any] | None:
        if not self.path.exists() or not self.path.stat().st_size:
            return None
        return json.loads(self._select("SELECT json FROM info")[0][0])

    def work_path(self) -> Path:
        return self.path

    def load(self, shards: Iterable[RowShard], info: dict[str, Any]) -> None:
        # A fixed name, so that the next run removes what a killed one left.
        partial = self.path.with_name(f".{self.path.name}.partial")
        partial.parent.mkdir(parents=True, exist_ok=True)
        partial.unlink(missing_ok=True)
        try:
            with closing(sqlite3.connect(partial)) as database:
                settle_access(partial, self.path)
                database.executescript(_CREATE)
                for shard in shards:
                    database.executemany("INSERT INTO entities VALUES (?, ?, ?, ?, ?)", [r[:5] for r in shard.rows])
                    database.executemany("INSERT INTO tails VALUES (?)", [row[5:] for row in shard.rows])
                database.execute("INSERT INTO info VALUES (?)", (json.dumps(info),))
                logger.info("Sorting the knowledge base.")
                database.executescript(_FINISH)
            self.close()
            partial.replace(self.path)
        except sqlite3.OperationalError as error:
            raise DSGError(
                f"{self.path} could not be written ({error}). It needs room there and in SQLite's temporary folder, "
                "which SQLITE_TMPDIR sets."
            ) from error
        finally:
            partial.unlink(missing_ok=True)

    def _column(self, column: str, ids: Collection[str]) -> list[tuple[str, bytes]]:
        query = f"SELECT id, {column} FROM entities WHERE id IN (SELECT value FROM json_each(?))"
        return self._select(query, json.dumps(list(ids)))

    def entities(self, ids: Collection[str]) -> dict[str, Entity]:
        return {key: decode_entity(data) for key, data in self._column("entity", ids)}

    def claims(self, heads: Collection[str]) -> dict[str, list[Claim]]:
        return {key: decode_claims(data) for key, data in self._column("claims", heads)}

    def claims_between(self, pairs: Collection[tuple[str, str]]) -> dict[tuple[str, str], list[Claim]]:
        query = "SELECT 1 FROM edges WHERE head = ? AND tail = ?"
        linked = [pair for pair in pairs if self._select(query, *pair)]
        by_head = {head: claims_by_tail(claims) for head, claims in self.claims({h for h, _ in linked}).items()}
        return {(head, tail): by_head[head][tail] for head, tail in linked}

    def ids_by(
        self, key: Literal["title", "name", "tail"], values: Collection[str], limit: int
    ) -> dict[str, list[str]]:
        found = ((value, self._select(_IDS_BY[key], value, limit)) for value in values)
        return {value: sorted(row[0] for row in rows) for value, rows in found if rows}

    def close(self) -> None:
        if database := self.__dict__.pop("_database", None):
            database.close()
