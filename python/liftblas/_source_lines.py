"""Marks in the ledger which line of the user's own code a thread is on, so that calls are filed under it."""

from __future__ import annotations

import functools
import linecache
import os
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from ._ledger import ledger

_Tracer = Callable[[FrameType, str, Any], Any]

_marks: dict[tuple[str, int], int] = {}


@functools.cache
def _is_users(file: str) -> bool:
    if file.startswith(("<frozen ", os.path.dirname(__file__) + "/", os.path.dirname(os.__file__) + "/")):
        return False
    return "/site-packages/" not in file and "/dist-packages/" not in file


def _mark_of(frame: FrameType) -> int:
    # Other processes share the ledger.
    return _marks.setdefault((frame.f_code.co_filename, frame.f_lineno), (os.getpid() << 32) + len(_marks))


def _shown(file: str) -> str:
    if "/ipykernel_" in file or file.startswith("<ipython-input"):
        return "cell"
    return file.removeprefix(os.path.join(os.getcwd(), ""))


class LineFollower:
    """Takes the place of a debugger's or a coverage tool's tracing until stop()."""

    def __init__(self, frame: FrameType) -> None:
        self._place = ledger().source_line
        self._frame = frame
        self._before = sys.gettrace(), frame.f_trace, self._place.value
        self._is_on = True
        frame.f_trace = self._on_call(frame, "call", None)
        sys.settrace(self._on_call)

    def stop(self) -> None:
        self._is_on = False
        tracer, self._frame.f_trace, self._place.value = self._before
        sys.settrace(tracer)

    @staticmethod
    def lines() -> dict[int, tuple[str, int, str]]:
        return {
            mark: (_shown(file), line, linecache.getline(file, line).strip()) for (file, line), mark in _marks.items()
        }

    def _on_call(self, frame: FrameType, _event: str, _argument: Any) -> _Tracer | None:
        # What a library does counts under the line that called it.
        if not _is_users(frame.f_code.co_filename):
            return None
        callers_mark, self._place.value = self._place.value, _mark_of(frame)

        def on_event(frame: FrameType, event: str, _argument: Any) -> _Tracer | None:
            if self._is_on:
                self._place.value = callers_mark if event == "return" else _mark_of(frame)
            return on_event

        return on_event
