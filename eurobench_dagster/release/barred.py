"""Records the sources that `min_tier` and `commercial` kept out of a release."""

from collections import defaultdict
from collections.abc import Mapping

import polars as pl

from eurobench_dagster.config.licences import is_barred, why_barred
from eurobench_dagster.config.models import ENGLISH, Benchmark, Choices, Language
from eurobench_dagster.errors import some
from eurobench_dagster.release.manifest import Notice
from eurobench_dagster.transform import ledger


def record_barred(
    benchmark: Benchmark, choices: Choices, languages: Mapping[str, Language]
) -> tuple[list[Notice], pl.DataFrame]:
    """A notice for each barred source, and a ledger line for each of its languages.

    A barred source is never read, so its lines have no split and no id.
    """
    uses = [(lang, source) for lang, each in benchmark.languages.items() for source in (*each.sources, *each.barred)]
    uses += [(ENGLISH, benchmark.labels)] if benchmark.labels else []
    lines, names, unconfirmed = [], defaultdict(list), {}
    for lang, source in uses:
        if bar := why_barred(source, choices):
            names[source.dataset, bar.cause].append(languages[lang].name)
            lines.append({"lang": lang, "reason": bar.choice, "detail": bar.cause, "source": source.dataset})
        elif choices.commercial and "licence" in source.unconfirmed:
            unconfirmed[source.dataset] = source.licence
    messages = [f"{dataset} is not used for {some(used, 40)}: {cause}." for (dataset, cause), used in names.items()]
    messages += [
        f"--commercial kept {dataset}, whose licence ({licence}) is unconfirmed. Check it at the source."
        for dataset, licence in unconfirmed.items()
    ]
    notices = [Notice(benchmark=benchmark.name, kind="barred_source", message=message) for message in messages]
    if is_barred(benchmark, choices):
        message = "left out, as a source that decides its items is barred."
        notices.append(Notice(benchmark=benchmark.name, kind="skipped_benchmark", message=message))
    whole = [line | {"benchmark": benchmark.name, "action": "dropped"} for line in lines]
    return notices, pl.DataFrame(whole, schema=ledger.SCHEMA)
