"""What liftblas did for this program, as `liftblas run --summary` tells it."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

from ._ledger import Moment, ledger
from ._library import FOLDER

if TYPE_CHECKING:
    from ._source_lines import LineFollower

_TOOL = FOLDER.parent / "bin/liftblas"


class Report:
    """Covers the time since the import, or as a context manager that block. Workers count too."""

    def __init__(self, card: str | None = None, *, by_line: bool = False) -> None:
        self.subject = "Python, since the import"
        self._card, self._by_line = card, by_line
        self._begin = ledger().at_import()
        self._end: Moment | None = ledger().now()
        self._follower: LineFollower | None = None
        self._lines: dict[int, tuple[str, int, str]] = {}
        self._forms: dict[str, Any] | None = None
        if card is not None:
            self._ask_tool(self._end, ledger().now())  # to refuse an unknown card before the work, not after it

    def __enter__(self) -> Report:
        self.subject, self._begin, self._end, self._forms = "a block of Python", ledger().now(), None, None
        if self._by_line:
            from ._source_lines import LineFollower

            self._follower = LineFollower(sys._getframe(1))
        return self

    def __exit__(self, *_: object) -> None:
        self._end = ledger().now()
        if self._follower is not None:
            self._follower.stop()
            self._lines = self._follower.lines()

    @property
    def data(self) -> dict[str, Any]:
        """As from `liftblas run --summary --json`."""
        data: dict[str, Any] = self._render()["data"]
        return data

    def __repr__(self) -> str:
        return str(self._render()["text"]).rstrip()

    def _repr_html_(self) -> str:
        from html import escape

        def table(rows: list[list[str]], has_header: bool) -> str:
            tags = ["th" if has_header else "td"] + ["td"] * len(rows)
            cell = '<{0} style="text-align: left">{1}</{0}>'.format
            lines = ("".join(cell(tags[i], escape(text)) for text in row) for i, row in enumerate(rows))
            return "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"

        forms = self._render()
        tables = "".join(table(rows, has_header=i > 0) for i, rows in enumerate(forms["tables"]))
        advice = escape(forms["data"]["advice"])
        return f"<p><b>liftblas: {self.subject}</b></p>{tables}<p><b>What would help most:</b> {advice}</p>"

    def _render(self) -> dict[str, Any]:
        if self._by_line and self._follower is None:
            raise ValueError("lines are followed only in a block: with liftblas.report(by_line=True) as block: ...")
        if self._end is None:
            return self._ask_tool(self._begin, ledger().now())
        # Once, since the tool times the CPU for it.
        self._forms = self._forms or self._ask_tool(self._begin, self._end)
        return self._forms

    def _ask_tool(self, begin: Moment, end: Moment) -> dict[str, Any]:
        # Only now, to keep `import liftblas` quick.
        import json
        import subprocess

        command = [str(_TOOL), "report", self.subject, str(begin.seconds), str(end.seconds)]
        command += [f"--card={self._card}"] if self._card else []
        given = begin.ledger + end.ledger + json.dumps(self._lines, ensure_ascii=False).encode(errors="replace")
        done = subprocess.run(command, input=given, capture_output=True, check=False)
        if done.returncode != 0:
            raise ValueError(done.stderr.decode().strip())
        forms: dict[str, Any] = json.loads(done.stdout)
        return forms


def report(card: str | None = None, *, by_line: bool = False) -> Report:
    """Where the time went, what the GPU saved, and what would help most. With `card`, what that would save.

    For a block, `by_line` adds the costliest lines of your own code. Following them slows the Python in between.
    """
    return Report(card, by_line=by_line)
