"""The comparison as one HTML file, with no scripts and nothing to fetch."""

import math
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined

from eurobench_dagster import __version__
from eurobench_dagster.analysis.comparison import Comparison
from eurobench_dagster.analysis.tables import Interval, Share, Table, sections

_STEPS = [0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.25, 0.5, 1]
_MAX_TICKS = 6


@dataclass(frozen=True)
class Axis:
    """The scale on which a table's first column of intervals is drawn."""

    column: int
    ticks: list[float]
    signed: bool

    def at(self, value: float) -> str:
        return f"{(value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]):.2%}"


def axis_of(table: Table) -> Axis | None:
    places = [place for row in table.rows for place, cell in enumerate(row) if isinstance(cell, Interval)]
    if not places:
        return None
    column = min(places)
    drawn = [cell for row in table.rows if isinstance(cell := row[column], Interval)]
    ends = [end for cell in drawn for end in (cell.low, cell.high, *([0] if cell.signed else []))]
    ticks = (range(math.floor(min(ends) / step), math.ceil(max(ends) / step) + 1) for step in _STEPS)
    step, counts = next(pair for pair in zip(_STEPS, ticks, strict=True) if len(pair[1]) <= _MAX_TICKS)
    return Axis(column, [count * step for count in counts], drawn[0].signed)


def render_page(comparison: Comparison) -> str:
    templates = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.tests["share"] = lambda cell: isinstance(cell, Share)
    templates.tests["interval"] = lambda cell: isinstance(cell, Interval)
    runs = comparison.tables["runs"]
    return templates.get_template("page.html.jinja").render(
        sections=sections(comparison),
        notes=comparison.notes,
        models=list(dict.fromkeys(run["model"] for run in runs)),
        releases=sorted({run["release_id"] for run in runs}),
        samples=sum(run["items"] for run in runs),
        version=__version__,
        axis_of=axis_of,
    )
