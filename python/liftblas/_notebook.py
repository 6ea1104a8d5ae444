"""The cell magic that `%load_ext liftblas` gives IPython and Jupyter."""

from __future__ import annotations

import argparse
import shlex
from typing import Any, NoReturn

from IPython.core.error import UsageError
from IPython.display import display

from ._report import Report


class _Options(argparse.ArgumentParser):
    def __init__(self) -> None:
        super().__init__(prog="%%liftblas", add_help=False)
        self.add_argument("--card")
        self.add_argument("--by-line", action="store_true")

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}\n{self.format_usage()}")


def register(shell: Any) -> None:
    def liftblas(line: str, cell: str) -> None:
        """Runs the cell and reports on it. --by-line adds the costliest lines, --card NAME what that would save."""
        try:
            options = _Options().parse_args(shlex.split(line))
            report = Report(options.card, by_line=options.by_line)
        except ValueError as error:
            raise UsageError(str(error)) from None
        with report:
            outcome = shell.run_cell(cell)
        report.subject = "this cell"
        display(report)
        # IPython has shown the traceback. This stops the cells that are queued, as the error would have.
        if not outcome.success:
            raise UsageError("the cell ended with the error above")

    shell.register_magic_function(liftblas, "cell")
