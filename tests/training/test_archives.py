import gzip
import random
import tarfile
import zipfile
from pathlib import Path

import pytest

from eurobench_dagster.errors import SourceError
from eurobench_dagster.training.archives import read_local
from tests.training.archives import FILES, SCIQ_DEV, SETTINGS, packed, tarred, write_files, zipped

LOCKED = (Path(__file__).parent / "locked.zip").read_bytes()  # two small JSON files, under the password `sesame`


def contents(folder, name):
    found = read_local(folder, name, SETTINGS.sources[name], max_mib=1)
    return [list(files.values()) for files in found.values()]


def from_archive(folder, name, data):
    return contents(write_files(folder, {SETTINGS.sources[name].archive: data}), name)


@pytest.mark.parametrize("name", FILES)
def test_every_way_to_keep_a_source_gives_the_same_files(tmp_path, name):
    archive = SETTINGS.sources[name].archive
    expected = from_archive(tmp_path / "packed", name, packed(name))
    assert all(expected)
    nested = {f"top/{path}": text for path, text in FILES[name].items()}
    assert from_archive(tmp_path / "nested", name, zipped(nested)) == expected
    for number, inside in enumerate(["", name, archive.removesuffix(".tar.gz").removesuffix(".zip")]):
        write_files(tmp_path / str(number) / inside, FILES[name])
        assert contents(tmp_path / str(number), name) == expected


def test_test_splits_and_resource_forks_are_not_read(tmp_path):
    assert [len(files) for files in from_archive(tmp_path, "race", packed("race"))] == [1, 3, 1, 1]


def test_a_tar_that_the_browser_unzipped_is_read(tmp_path):
    assert all(contents(write_files(tmp_path, {"RACE.tar": tarred(FILES["race"], "w")}), "race"))


def test_unpacked_files_win_only_if_all_are_there(tmp_path):
    write_files(tmp_path, {SCIQ_DEV: "edited"})
    assert contents(tmp_path, "sciq") == [[], [b"edited"]]
    assert from_archive(tmp_path, "sciq", packed("sciq"))[1] != [b"edited"]
    write_files(tmp_path, {"SciQ dataset-2 3/train.json": "too"})
    assert contents(tmp_path, "sciq") == [[b"too"], [b"edited"]]


def test_an_absent_source_says_what_to_add(tmp_path):
    with pytest.raises(SourceError, match=r"neither SciQ.zip nor SciQ dataset-2 3/train.json. Add it from https"):
        contents(tmp_path, "sciq")


def flipped(data, place):
    return data[:place] + bytes([data[place] ^ 0xFF]) + data[place:][1:]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("sciq", packed("sciq")[:-30], "SciQ.zip is cut short or damaged"),
        ("sciq", flipped(zipped(FILES["sciq"], zipfile.ZIP_STORED), 100), "Bad CRC"),
        ("sciq", b"", "SciQ.zip is empty"),
        ("sciq", b"\n<!DOCTYPE html>", "a web page"),
        ("sciq", b"version https://git-lfs.github.com/spec/v1", "a Git LFS pointer"),
        ("sciq", b"Rar!", "not a zip or tar archive"),
        ("sciq", zipped(FILES["sciq"], zipfile.ZIP_BZIP2), "packed in an unusual way"),
        ("race", packed("race")[:-30], "RACE.tar.gz is cut short or damaged"),
        ("race", flipped(packed("race"), -6), "CRC check failed"),
        ("race", gzip.compress(tarred({"a": "1", "b": "2"}, "w")[:1024]), "no end marker"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_a_damaged_archive_is_named_with_its_fault(tmp_path, name, data, message):
    with pytest.raises(SourceError, match=message):
        from_archive(tmp_path, name, data)


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_a_flipped_byte_is_noticed_or_harmless(tmp_path, pack):
    data, refused = pack(FILES["reclor"]), 0
    sound = from_archive(tmp_path, "reclor", data)
    for place in random.Random(0).sample(range(len(data)), 150):
        try:
            assert all(
                files in ([], right)
                for files, right in zip(from_archive(tmp_path, "reclor", flipped(data, place)), sound, strict=True)
            )
        except SourceError:
            refused += 1
    assert refused > 75


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize("path", ["../outside", "a/../../outside", "..\\outside", "{tmp_path}/outside"])
def test_a_path_outside_the_folder_is_refused_and_nothing_is_written(tmp_path, pack, path):
    with pytest.raises(SourceError, match="a path outside its folder"):
        from_archive(tmp_path / "in", "sciq", pack({**FILES["sciq"], path.format(tmp_path=tmp_path): "x"}))
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["SciQ.zip", "in"]


def test_a_link_in_an_archive_is_not_followed(tmp_path):
    link = tarfile.TarInfo("train-data.xml")
    link.type, link.linkname = tarfile.SYMTYPE, str(write_files(tmp_path, {"private": "x"}) / "private")
    assert from_archive(tmp_path / "in", "mcscript", tarred({"": link})) == [[]]


@pytest.mark.parametrize("pack", [zipped, tarred, None])
def test_a_source_may_not_unpack_past_the_limit(tmp_path, pack):
    files = {"train.json": " " * 2**19, "val.json": " " * (2**19 + 1)}
    write_files(tmp_path, {"reclor_data.zip": pack(files)} if pack else files)
    with pytest.raises(SourceError, match=r"more than 1 MiB unpacked.*max_mib"):
        contents(tmp_path, "reclor")


def test_a_zip_that_understates_a_size_is_refused(tmp_path):
    data = zipped({"train-data.xml": " " * 2**21}).replace((2**21).to_bytes(4, "little"), (9).to_bytes(4, "little"))
    with pytest.raises(SourceError, match="Bad CRC"):
        from_archive(tmp_path, "mcscript", data)


def test_the_user_supplies_a_password(tmp_path, monkeypatch):
    with pytest.raises(SourceError, match=r"needs a password. Set EUROBENCH_RECLOR_PASSWORD"):
        from_archive(tmp_path, "reclor", LOCKED)
    monkeypatch.setenv("EUROBENCH_RECLOR_PASSWORD", "barley")
    with pytest.raises(SourceError, match="the password doesn't open"):
        contents(tmp_path, "reclor")
    monkeypatch.setenv("EUROBENCH_RECLOR_PASSWORD", "sesame")
    assert contents(tmp_path, "reclor") == [[b"[1]"], [b"[2]"]]
