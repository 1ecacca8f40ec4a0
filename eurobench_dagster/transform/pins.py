import polars as pl


def pins_in_ledger(lines: pl.DataFrame) -> pl.DataFrame:
    """`split`, `id` and `groups` of the pinned items, from the ledger lines of one benchmark."""
    groups = pl.col("detail").str.extract(r"^([A-Z|]+):")
    return lines.filter(action="pinned").select("split", "id", groups=groups).filter(pl.col("groups").str.contains(r"\|"))
