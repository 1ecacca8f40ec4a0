import pytest

from eurobench_dagster.config.licences import bar_sources, is_barred, is_commercial, is_known, is_non_commercial
from eurobench_dagster.config.load import load_config
from eurobench_dagster.config.models import Choices, Source
from eurobench_dagster.release.barred import record_barred

CONFIG = load_config()
KINDS = {
    "commercial": ["MIT", "The MIT License", "apache-2.0", "Apache License, Version 2.0", "CC BY-SA 4.0", "CC0-1.0",
                   "BSD-3-Clause", "cc-by-4.0", "GPLv3", "Creative Commons Attribution 4.0 International"],
    "non-commercial": ["CC BY-NC 4.0", "cc-by-nc-sa-4.0", "CC_BY_NC", "CC BY‑NC‑ND", "CCBYNC4.0", "CC BY-NC4.0",
                       "Attribution-NonCommercial 4.0", "MIT, non-commercial use", "For research purposes only"],
    "stated": ["Proprietary", "Acme Inc licence", "MIT with Commons Clause", "All rights reserved", "CC"],
    "unknown": ["unknown", "Unknown", "", "other", "none stated", "N/A", "?"],
}  # fmt: skip


@pytest.mark.parametrize("licence, kind", [(licence, kind) for kind in KINDS for licence in KINDS[kind]])
def test_what_a_licence_allows(licence, kind):
    source = Source(layout="sheet", tier="human", file="mine.csv", licence=licence)
    assert is_known(source) == (kind != "unknown")
    assert is_non_commercial(source) == (kind == "non-commercial")
    assert is_commercial(source) == (kind == "commercial")
    assert is_commercial(source.model_copy(update={"commercial": True})) == (kind in ("commercial", "stated"))
    assert not is_commercial(source.model_copy(update={"non_commercial": True}))


def datasets(sources):
    return [source.dataset.split("/")[1] for source in sources]


def test_choices_bar_sources_and_keep_the_order_of_the_rest():
    mmlu = CONFIG.benchmarks["mmlu"]
    assert bar_sources(mmlu, Choices()) == mmlu
    commercial = bar_sources(mmlu, Choices(commercial=True)).languages
    assert (datasets(commercial["de"].sources), datasets(commercial["de"].barred)) == (
        ["MMMLU", "Global-MMLU"],
        ["mmlux"],
    )
    for tier, kept in [("human", ["en", "de"]), ("post_edited", ["en", "de", "ru"])]:
        languages = bar_sources(mmlu, Choices(min_tier=tier)).languages
        assert [lang for lang in ("en", "de", "ru", "pl") if languages[lang].sources] == kept


def test_each_barred_source_is_recorded():
    choices = Choices(commercial=True)
    okapi = bar_sources(CONFIG.benchmarks["okapi_arc"], choices)
    (notice,), lines = record_barred(okapi, choices, CONFIG.languages)
    assert "German" in notice.message and "(CC BY-NC 4.0) is non-commercial" in notice.message
    assert set(lines["lang"]) == okapi.languages.keys() - {"en"}
    assert lines.select("action", "reason", "source").unique().rows() == [
        ("dropped", "commercial", "alexandrainst/m_arc")
    ]


def test_barred_labels_bar_the_benchmark():
    mmlu, choices = CONFIG.benchmarks["mmlu"], Choices(commercial=True)
    assert not is_barred(mmlu, choices)
    closed = mmlu.model_copy(update={"labels": mmlu.labels.model_copy(update={"licence": "unknown"})})
    assert record_barred(closed, choices, CONFIG.languages)[0][-1].kind == "skipped_benchmark"
