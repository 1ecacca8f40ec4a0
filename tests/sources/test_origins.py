import pytest

from eurobench_dagster.sources.origins import Match, matching


@pytest.mark.parametrize("part, split", [("high-school law", "test"), ("college_biology", "dev_r1")])
def test_no_file_is_passed_over_for_the_spelling_of_its_part_or_split(part, split):
    path = f"all_{part}_DE_{split}.jsonl"
    found = matching("all_{part}_{name}_{split}.jsonl", "DE", [path, f"old/{path}", path.replace("DE", "FR")])
    assert found == [Match(path, split, part)]
