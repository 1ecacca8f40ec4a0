"""Items that occur twice."""

from collections import defaultdict
from collections.abc import Iterator

import polars as pl

from eurobench_dagster.quality.audit.cells import Fault


def repeated_items(rows: pl.DataFrame, english: pl.DataFrame | None = None) -> Iterator[Fault]:
    """Rows with the same text, in any option order. In a translation, only those that `english` tells apart."""
    candidates = rows["question"].is_duplicated().arg_true()
    if candidates.is_empty():
        return
    # What must differ for a repeat to be this language's fault.
    origin = dict(zip(candidates, candidates if english is None else _contents(english, candidates), strict=True))
    same = defaultdict(list)
    for item, content in zip(candidates, _contents(rows, candidates), strict=True):
        same[content].append(item)
    for group in same.values():
        if len({origin[item] for item in group}) > 1:
            leaks = len({rows["split"][item] for item in group}) > 1  # an example could give a test item away
            severity = "low" if english is None and not leaks else "medium"
            for item in group:
                twin = next(other for other in group if origin[other] != origin[item])
                detail = f"the same item as {rows['id'][twin]} ({rows['split'][twin]})"
                yield Fault(item, "question", "repeated_item", severity, detail)


def _contents(rows: pl.DataFrame, items: pl.Series) -> list[tuple[str, ...]]:
    columns = [rows[name].gather(items).to_list() for name in ("passage", "question") if name in rows]
    if "choices" in rows:
        columns.append([tuple(sorted(choices)) for choices in rows["choices"].gather(items).to_list()])
    return list(zip(*columns, strict=True))
