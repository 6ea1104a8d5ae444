"""Writes the whole jobs' table into performance.md, and draws the README's chart, from one run of bench/whole."""

import json
import re
from collections.abc import Iterator
from html import escape
from pathlib import Path
from statistics import median
from typing import Any

from whole_jobs import table_row

HEADER = ("Job, in seconds", "GPU hidden", "With it", "Gain", "GPU calls", "Errors of the savings")
SERIES = (("hidden", "CPU", "#6e7781"), ("liftblas", "GPU", "#1a7f37"))
LEFT, TOP, BAR, GROUP, WIDTH = 430, 36, 11, 27, 340
WRITTEN_PART = re.compile(r"(?<=<!-- bench/whole -->\n).*?(?=<!-- end -->)", re.DOTALL)


def runs_of(job: dict[str, Any]) -> int:
    return len(job.get("hidden", ()))


def gain_of(job: dict[str, Any]) -> float:
    return float(median(job["hidden"]) / median(job["liftblas"]))


def cells_of(title: str, job: dict[str, Any]) -> list[str]:
    def with_spread(times: list[float]) -> str:
        return f"{median(times):.1f}" + (f" ({min(times):.1f}-{max(times):.1f})" if len(times) > 1 else "")

    def error_of(savings: list[float]) -> str:
        on_cpu = median(job["hidden"])
        return f"{round(100 * (median(savings) - (on_cpu - median(job['liftblas']))) / on_cpu):+}%"

    times = with_spread(job["hidden"]), with_spread(job["liftblas"])
    errors = f"{error_of(job['reported'])}, {error_of(job['estimated'])}"
    return [title, *times, f"{gain_of(job):.1f}x", str(job["gpu_calls"]), errors]


def chart_lines(jobs: list[tuple[str, dict[str, Any]]]) -> Iterator[str]:
    scale = WIDTH / max(max(job[key]) for _, job in jobs for key, _, _ in SERIES)
    size = f'width="{LEFT + WIDTH + 90}" height="{TOP + GROUP * len(jobs)}"'
    yield f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    yield '<rect width="100%" height="100%" fill="white"/>'
    yield f'<text x="{LEFT - 8}" y="21" text-anchor="end" font-size="14">Seconds from start to exit</text>'
    for i, (_, name, colour) in enumerate(SERIES):
        yield f'<rect x="{LEFT + 100 * i}" y="11" width="11" height="11" fill="{colour}"/>'
        yield f'<text x="{LEFT + 100 * i + 16}" y="21">{name}</text>'
    for group, (title, job) in enumerate(jobs):
        label = escape(title.replace("`", ""))
        yield f'<text x="{LEFT - 8}" y="{TOP + GROUP * group + 15}" text-anchor="end">{label}</text>'
        for i, (key, _, colour) in enumerate(SERIES):
            y, seconds = TOP + GROUP * group + BAR * i, median(job[key])
            least, most = LEFT + min(job[key]) * scale, LEFT + max(job[key]) * scale
            gain = f" ({gain_of(job):.1f}x)" if i else ""
            yield f'<rect x="{LEFT}" y="{y}" width="{seconds * scale:.1f}" height="{BAR - 1}" fill="{colour}"/>'
            if most > least:
                yield f'<path d="M{least:.1f} {y + BAR // 2}H{most:.1f}" stroke="black"/>'
            yield f'<text x="{most + 4:.1f}" y="{y + 10}">{seconds:.1f}{gain}</text>'
    yield "</svg>"


def publish(results: dict[str, Any], docs: Path) -> None:
    jobs = sorted(results["jobs"].items(), key=lambda job: -gain_of(job[1]))
    rows = [HEADER, ["---"] * len(HEADER), *(cells_of(title, job) for title, job in jobs)]
    runs = " or ".join(map(str, sorted({runs_of(job) for _, job in jobs})))
    part = f"{results['method']} Processes for each job and side: {runs}.\n\n"
    part += "".join(table_row(*row) + "\n" for row in rows)
    page = docs / "performance.md"
    page.write_text(WRITTEN_PART.sub(lambda _: part, page.read_text()))
    (docs / "speed.svg").write_text("".join(line + "\n" for line in chart_lines(jobs)))
    (docs / "speed.json").write_text(json.dumps(results, indent=1) + "\n")
