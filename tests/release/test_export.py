import gzip
import json

import pytest
from typer.testing import CliRunner

from eurobench_dagster.cli.app import app
from eurobench_dagster.errors import EuroBenchError
from eurobench_dagster.release.export import export
from eurobench_dagster.release.reader import Release


def test_every_text_is_written_once_with_options_in_the_sources_order(sample_release, tmp_path):
    file = tmp_path / "new [1]" / "texts.jsonl"
    done = CliRunner().invoke(app, ["export", str(sample_release), str(file)], catch_exceptions=False)
    lines = [json.loads(line) for line in file.read_bytes().splitlines()]
    expected = []
    for path in sample_release.glob("*/*/*.jsonl"):
        for row in map(json.loads, path.read_bytes().splitlines()):
            options = [text for _, text in sorted(zip(row.get("perm", []), row.get("choices", []), strict=True))]
            expected += ["\n".join([row["question"], *options]).strip(), *filter(None, [row.get("passage")])]
    assert sorted(line["text"] for line in lines) == sorted(set(expected))
    assert len({line["id"] for line in lines}) == len(lines) < len(expected)
    assert {tuple(line) for line in lines} == {("id", "text")}
    assert f"Wrote {len(lines):,} texts" in done.stdout

    export(Release.open(sample_release), tmp_path / "texts.jsonl.gz")
    assert gzip.decompress((tmp_path / "texts.jsonl.gz").read_bytes()) == file.read_bytes()


def test_what_would_give_a_wrong_file_is_refused(release_copy, tmp_path):
    release = Release.open(release_copy)
    for target, cause in {
        tmp_path: "Name a file such as",
        tmp_path / "texts.parquet": "Name a file such as",
        release_copy / "ledger.jsonl": "is inside the release",
    }.items():
        with pytest.raises(EuroBenchError, match=cause):
            export(release, target)
    rows = release_copy / "mmlu/de/test.jsonl"
    rows.write_bytes(rows.read_bytes().splitlines(keepends=True)[0])
    with pytest.raises(EuroBenchError, match="is damaged"):
        export(release, tmp_path / "texts.jsonl")
    assert not (tmp_path / "texts.jsonl").exists()
