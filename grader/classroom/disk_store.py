"""Keeps notebooks and feedback on disk, so that a large class takes little more memory."""

import sqlite3
import threading
from collections.abc import Set


class DiskStore:
    def __init__(self) -> None:
        # SQLite makes a private temporary file for an empty name, and removes it itself.
        self._database = sqlite3.connect("", check_same_thread=False, isolation_level=None)
        self._database.execute("PRAGMA journal_mode = OFF")
        self._database.execute("CREATE TABLE store (key TEXT PRIMARY KEY, value TEXT)")
        self._lock = threading.Lock()

    def __setitem__(self, key: str, value: str) -> None:
        with self._lock:
            self._database.execute("REPLACE INTO store VALUES (?, ?)", (key, value))

    def __getitem__(self, key: str) -> str:
        with self._lock:
            found = self._database.execute("SELECT value FROM store WHERE key = ?", (key,))
            return str(found.fetchone()[0])

    def __contains__(self, key: str) -> bool:
        with self._lock:
            found = self._database.execute("SELECT 1 FROM store WHERE key = ?", (key,))
            return found.fetchone() is not None

    def keep_only(self, keys: Set[str]) -> None:
        with self._lock:
            stored = self._database.execute("SELECT key FROM store").fetchall()
            unused = [row for row in stored if row[0] not in keys]
            self._database.executemany("DELETE FROM store WHERE key = ?", unused)

    def close(self) -> None:
        with self._lock:
            self._database.close()
