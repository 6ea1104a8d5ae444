"""The record of the calls of this process and its workers."""

from __future__ import annotations

import ctypes
import os
import time
from typing import NamedTuple

from ._library import library


class Moment(NamedTuple):
    seconds: float
    ledger: bytes


class _Ledger:
    """It is read where the library has mapped it, since its path ends with the process that made it."""

    def __init__(self, path: str) -> None:
        # For workers; os.environ does not see what C has set.
        os.environ["LIFTBLAS_LEDGER"] = path
        self._size, mark = ctypes.c_size_t(), ctypes.POINTER(ctypes.c_uint64)()
        self._address: int = library.liftblas_ledger(ctypes.byref(self._size), ctypes.byref(mark))
        self.source_line = mark.contents
        self._imported_at = time.monotonic()
        # One that is inherited has the calls of other processes in it already.
        self._inherited = None if path.startswith(f"/proc/{os.getpid()}/") else self.now()

    def now(self) -> Moment:
        return Moment(time.monotonic(), ctypes.string_at(self._address, self._size.value))

    def at_import(self) -> Moment:
        return self._inherited or Moment(self._imported_at, bytes(self._size.value))


_path: bytes | None = library.liftblas_keep_ledger()
_ledger = None if _path is None else _Ledger(_path.decode())


def ledger() -> _Ledger:
    if _ledger is None:
        raise RuntimeError("liftblas has no report, since it could not make a file in memory at its import")
    return _ledger
