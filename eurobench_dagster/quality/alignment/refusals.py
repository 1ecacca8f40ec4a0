"""What alignment refused, as data and in words."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from pydantic import BaseModel

from eurobench_dagster.config.models import AlignmentCheck, Source
from eurobench_dagster.quality.alignment.grid import Grid
from eurobench_dagster.quality.alignment.runs import Stretch

_REMEDIES = {
    "blank": "Fill in the empty cells",
    "english": "Translate them, or check the file's name",
    "language": "Check the file's name and the language's line in the config",
    "shifted": "Put each text beside its own id",
    "reordered": "Put the options in English's order",
}
_TOLD = 3  # stretches, for each source and check


class Refusal(BaseModel):
    """A run of one source's rows that is not parallel to English."""

    source: str
    check: AlignmentCheck
    split: str
    first: str  # the id of the first row
    row: int | None  # its place among the file's rows, from 1, if the source has one file a split
    count: int
    message: str

    @classmethod
    def of(cls, stretch: Stretch, grid: Grid, source: Source, language: str) -> "Refusal":
        first = grid.items.row(int(stretch.rows[0]), named=True)
        return cls(
            source=source.dataset,
            check=stretch.check,
            split=first["split"],
            first=first["id"],
            row=first["line"],
            count=len(stretch.rows),
            message=f"In {source.describe()}, {describe(stretch, grid, language)}.",
        )


def describe(stretch: Stretch, grid: Grid, language: str) -> str:
    count, first = len(stretch.rows), grid.items.row(int(stretch.rows[0]), named=True)
    start = first["id"] + (f" (data row {first['line']:,})" if first["line"] else "")
    if count == 1:
        return f"the {language} row {start} {stretch.what.replace('have', 'has', 1)}"
    which = f"all {count:,}" if count == grid.listed.sum() else f"{count:,}"
    example = f" ({grid.name(pair[0])} has that of {grid.name(pair[1])})" if (pair := stretch.example) else ""
    return f"{which} {language} rows from {start} to {grid.name(stretch.rows[-1])} {stretch.what}{example}"


def explanations(refusals: Sequence[Refusal]) -> Iterator[tuple[AlignmentCheck, str]]:
    """For each source and check: what was found, and the remedy."""
    alike = defaultdict(list)
    for refusal in refusals:
        alike[refusal.source, refusal.check].append(refusal)
    for (_, check), group in alike.items():
        found = [refusal.message for refusal in group[:_TOLD]]
        if rest := group[_TOLD:]:
            found.append(f"So do {sum(one.count for one in rest):,} more rows, in {len(rest):,} more places.")
        remedy = f"{_REMEDIES[check]}; if they are sound, give the source `trust: {{{check}: your reason}}`."
        yield check, " ".join([*found, f"They are not used. {remedy}"])
