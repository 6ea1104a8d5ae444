"""What the scripts that run whole programs share."""

import argparse
import shlex
from pathlib import Path

# Both sides of a comparison get what `liftblas run` would give only one.
SAME_THREADS = {"OPENBLAS_THREAD_TIMEOUT": "22"}


def add_client_options(parser: argparse.ArgumentParser) -> None:
    build = Path(__file__).resolve().parents[1] / "build"
    parser.add_argument("--build", type=lambda text: Path(text).resolve(), default=build)
    parser.add_argument("--python", default="python3", help="one with PyPI's builds of what the jobs import")
    parser.add_argument("--octave", default="octave-cli --norc --no-history")
    parser.add_argument("--r", default="Rscript")


def command_for(job: Path, options: argparse.Namespace) -> list[str]:
    client = {".py": options.python, ".m": options.octave, ".R": options.r, ".sh": "bash -e"}[job.suffix]
    return [*shlex.split(client), str(job)]


def title_of(job: Path) -> str:
    return job.read_text().splitlines()[0].removesuffix('"""').lstrip('"%# ')


def table_row(*cells: str) -> str:
    return "| " + " | ".join(cells) + " |"


def print_row(*cells: str) -> None:
    print(table_row(*cells), flush=True)
