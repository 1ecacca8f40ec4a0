"""For every source, rows read = rows kept + rows dropped."""

from collections import Counter

import polars as pl
from pydantic import BaseModel

from eurobench_dagster.config.models import ENGLISH
from eurobench_dagster.quality.findings import Finding


class Account(BaseModel):
    """What became of the rows of one source in one language and split."""

    source: str
    split: str
    read: int
    kept: int
    dropped: int  # the two counts below, plus the ledger's lines for this language and source
    outside_sample: int = 0  # not among the items that the labels chose; counted, not listed
    dropped_everywhere: int = 0  # listed once, in a line with no language
    labels: bool = False  # the rows are verdicts on items, not text


def check_accounts(lang: str, accounts: list[Account], rows: pl.DataFrame, lines: pl.DataFrame) -> list[Finding]:
    """Compares a language's accounts with its published `rows` and the benchmark's ledger `lines`."""
    published = Counter(
        {(source, split): n for source, split, n in rows.group_by("source_dataset", "split").len().rows()}
    )
    drops = lines.filter(action="dropped").group_by("lang", "source", "split").len().rows()
    listed = Counter({(of, source, split): count for of, source, split, count in drops})
    faults = []
    for account in accounts:
        source, split = account.source, account.split
        lines_for_it = listed[None if account.labels else lang, source, split]
        explained = account.outside_sample + account.dropped_everywhere + lines_for_it
        for_all = listed[None, None, split]
        in_files = rows.filter(split=split).height if account.labels else published.pop((source, split), 0)
        if account.read != account.kept + account.dropped:
            faults.append(
                (split, f"{source}: {account.read} rows read, but {account.kept} kept and {account.dropped} dropped")
            )
        if account.kept != in_files:
            faults.append((split, f"{source}: {account.kept} rows kept, but {in_files} published"))
        if account.dropped != explained:
            faults.append(
                (split, f"{source}: {account.dropped} rows dropped, but the ledger and counts explain {explained}")
            )
        if account.dropped_everywhere > for_all or (lang == ENGLISH and account.dropped_everywhere < for_all):
            faults.append(
                (
                    split,
                    f"{source}: {account.dropped_everywhere} items left all languages, but the ledger lists {for_all}",
                )
            )
    faults += [
        (split, f"{source}: {count} rows published with no account") for (source, split), count in published.items()
    ]
    return [Finding(check="accounting", lang=lang, split=split, message=message) for split, message in faults]
