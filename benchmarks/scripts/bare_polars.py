"""The job in polars alone: about the least that reading and writing these rows can cost."""

import random
import sys
from pathlib import Path

import polars as pl

from benchmarks.scripts import Split, files, splits
from eurobench_dagster.config.models import Source


def load(mirror: Path, source: Source, split: str) -> pl.LazyFrame:
    paths = files(mirror, source, split)
    match paths[0].suffix:
        case ".parquet":
            return pl.scan_parquet(paths)
        case ".csv":
            return pl.scan_csv(paths, infer_schema=False)
        case ".arrow":
            return pl.concat(map(pl.read_ipc_stream, paths)).lazy()
    return pl.scan_ndjson(paths)


def common(table: pl.LazyFrame, layout: str | None, split: str) -> pl.LazyFrame:
    def item(id: pl.Expr, question: str, choices: pl.Expr) -> pl.LazyFrame:
        passage = ["flores_passage"] if layout == "belebele" else []
        return table.select(*passage, id=id, question=pl.col(question).str.strip_chars(), options=choices)

    def listed(pattern: str) -> pl.Expr:
        return pl.concat_list(pl.col(f"^{pattern}$").cast(pl.String)).list.drop_nulls()

    match layout:
        case "mmlu" | "insait":
            number = pl.int_range(pl.len()).over("subject")
            return item(pl.format("{}/{}", "subject", number), "question", pl.col("choices"))
        case "mmmlu":
            return item(pl.format("{}/{}", "Subject", pl.first()), "Question", listed("[A-D]"))
        case "mmlux":
            return item(pl.col("id"), "question", pl.col("choices"))
        case "eu_mmlu":
            table = table.filter(Split=split)
            return item(pl.format("{}/{}", "Subject", "Index"), "Question", listed("Choice_."))
        case "belebele":
            return item(pl.format("{}#{}", "link", "question_number"), "question", listed("mc_answer."))
        case "ai2_arc" | "arcx":
            return item(pl.col("id"), "question", pl.col("choices").struct["text"])
        case "m_arc":
            return item(pl.col("id").str.replace(".*/", ""), "instruction", listed("option_."))
    return item(pl.col("sample_id").str.replace("/[a-z]+/", "/"), "question", listed("option_."))


def build(mirror: Path, out: Path, split: Split) -> None:
    scans = [load(mirror, source, split.name) for source in split.sources.values()]
    if split.benchmark.shape != "maths":
        layouts = (source.layout for source in split.sources.values())
        tables = pl.collect_all([common(scan, layout, split.name) for scan, layout in zip(scans, layouts, strict=True)])
        plan = tables[0]
        if split.benchmark.labels and split.name == "test":
            sound = load(mirror, split.benchmark.labels, "test").filter(error_type="ok").collect()
            plan = plan.join(sound, on="question", how="semi")
        for table in tables if split.benchmark.missing == "drop" else []:
            plan = plan.join(table, on="id", how="semi")
        widths = plan.select("id", pl.col("options").list.len()).iter_rows()
        plan = plan.select("id", perm=pl.Series([random.Random(id).sample(range(n), n) for id, n in widths]))
        shuffled = pl.col("options").list.gather("perm")
        scans = [
            plan.lazy().join(table.lazy(), on="id", maintain_order="left").with_columns(shuffled) for table in tables
        ]
    pl.collect_all(
        [scan.sink_ndjson(split.path(out, lang), lazy=True) for lang, scan in zip(split.sources, scans, strict=True)]
    )


if __name__ == "__main__":
    for each in splits():
        build(Path(sys.argv[1]), Path(sys.argv[2]), each)
