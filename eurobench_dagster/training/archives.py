"""Reads a source's files from its archive or from a folder. Archives are read in memory: nothing is extracted."""

import gzip
import io
import os
import posixpath
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TypeVar

from eurobench_dagster.errors import SourceError
from eurobench_dagster.sources.origins import matching
from eurobench_dagster.training.settings import SETTINGS_FILE, TrainingSource, leaves_folder

Member = TypeVar("Member")
Found = dict[str, dict[str, bytes]]  # pattern -> the files that fit it, by path in sorted order

_AGAIN = "Download it again"


class DamagedArchiveError(SourceError):
    """Another copy of the archive may be sound."""


def read_local(folder: Path, name: str, source: TrainingSource, max_mib: int) -> Found:
    """Unpacked files if they are all there, or else the archive, or else those files that are."""
    stem = source.archive.removesuffix(".gz").rpartition(".")[0]
    entries = sorted(folder.iterdir())
    roots = [path for path in entries if path.name.lower() in (name, stem.lower()) and path.is_dir()]
    unpacked = max(({p: _glob(root, p) for p in source.patterns} for root in [*roots, folder]), key=_patterns_found)
    names = (source.archive.lower(), source.archive.lower().removesuffix(".gz"))  # some browsers undo the gzip
    archive = next((path for path in entries if path.name.lower() in names and path.is_file()), None)
    if archive and not all(unpacked.values()):
        return read_archive(archive, name, source, max_mib)
    if not any(unpacked.values()):
        raise SourceError(
            f"the archives folder has neither {source.archive} nor {source.patterns[0]}. Add it from {source.url}",
            absent=True,
        )
    try:
        _refuse_large(
            "its folder", sum(p.stat().st_size for paths in unpacked.values() for p in paths.values()), max_mib
        )
        return {pattern: {key: p.read_bytes() for key, p in paths.items()} for pattern, paths in unpacked.items()}
    except OSError as error:
        raise SourceError(f"{error.filename} cannot be read ({error.strerror}). Check its permissions") from None


def _glob(root: Path, pattern: str) -> dict[str, Path]:
    paths = (path for path in root.glob(pattern) if not path.name.startswith(".") and path.is_file())
    return dict(sorted((path.relative_to(root).as_posix(), path) for path in paths))


def _patterns_found(found: Mapping[str, Mapping[str, object]]) -> int:
    return sum(map(bool, found.values()))


def read_archive(path: Path, name: str, source: TrainingSource, max_mib: int) -> Found:
    """A zip or a tar file, whatever its name says."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise SourceError(f"{path.name} cannot be read ({error.strerror}). Check its permissions") from None
    with file:
        start = file.peek(300)
        try:
            if start.startswith(b"PK"):
                return _read_zip(file, path.name, source.patterns, max_mib, f"EUROBENCH_{name.upper()}_PASSWORD")
            if start.startswith(b"\x1f\x8b") or start[257:262] == b"ustar":
                stream = gzip.GzipFile(fileobj=file) if start.startswith(b"\x1f\x8b") else file
                return _read_tar(stream, path.name, source.patterns, max_mib)
        except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, OSError, ValueError, RuntimeError) as error:
            cause = str(error).partition("\n")[0][:120] or "it ends too early"
            raise DamagedArchiveError(f"{path.name} is cut short or damaged ({cause})", remedy=_AGAIN) from None
    raise DamagedArchiveError(f"{path.name} is {_stand_in(start)}", remedy=_AGAIN)


def _stand_in(start: bytes) -> str:
    if not start:
        return "empty"
    if start.startswith(b"version https://git-lfs"):
        return "a Git LFS pointer, not an archive"
    return "a web page, not an archive" if start.lstrip().startswith(b"<") else "not a zip or tar archive"


def _read_zip(file: io.BufferedIOBase, name: str, patterns: list[str], max_mib: int, password_variable: str) -> Found:
    password = os.environ.get(password_variable, "").encode()
    unlock = f"Set {password_variable} to the one that its authors publish, or put the unpacked files in --archives"

    def read(member: zipfile.ZipInfo) -> bytes:
        locked = member.flag_bits & 1
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the others ignore a size limit
            raise SourceError(f"{name} is packed in an unusual way. Put the unpacked files in --archives")
        if locked and not password:
            raise SourceError(f"{name} needs a password. {unlock}")
        try:
            with archive.open(member, pwd=password) as content:
                return content.read(member.file_size + 1)  # never more than it declares, and its checksum is tested
        except (RuntimeError, zipfile.BadZipFile, zlib.error):  # one wrong password in 256 fails only at the checksum
            if locked:
                raise SourceError(f"the password doesn't open {name}. {unlock}") from None
            raise

    with zipfile.ZipFile(file) as archive:
        members = archive.infolist()
        _refuse_escapes(name, archive.namelist())
        _refuse_large(name, sum(member.file_size for member in members), max_mib)
        return _choose({member.filename: member for member in members if not member.is_dir()}, patterns, read)


def _read_tar(stream: io.BufferedIOBase, name: str, patterns: list[str], max_mib: int) -> Found:
    buffer = io.BytesIO()
    while buffer.write(stream.read(2**20)):  # to the end, as only there does gzip test its checksum
        _refuse_large(name, buffer.tell(), max_mib)
    data = buffer.getvalue()
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
        members = archive.getmembers()
        if data[archive.offset : archive.offset + tarfile.BLOCKSIZE] != bytes(tarfile.BLOCKSIZE):
            raise tarfile.ReadError("no end marker")  # tarfile takes a bad header for the end
    _refuse_escapes(name, (member.name for member in members))
    files = {member.name: member for member in members if member.isreg() and not member.issparse()}
    return _choose(files, patterns, lambda member: data[member.offset_data : member.offset_data + member.size])


def _choose(members: Mapping[str, Member], patterns: list[str], read: Callable[[Member], bytes]) -> Found:
    """The members that fit each pattern, at the top of the archive or one folder down."""
    paths = {posixpath.normpath(path.replace("\\", "/")): member for path, member in members.items()}
    listing = sorted(path for path in paths if not posixpath.basename(path).startswith("."))
    return {
        pattern: {
            match.path: read(paths[match.path])
            for match in matching(pattern, "", listing) or matching(f"*/{pattern}", "", listing)
        }
        for pattern in patterns
    }


def _refuse_escapes(name: str, paths: Iterable[str]) -> None:
    if outside := next(filter(leaves_folder, paths), None):
        raise DamagedArchiveError(
            f"{name} holds {outside[:100]!r}, a path outside its folder, so it was not read",
            remedy="Get its authors' own copy",
        )


def _refuse_large(name: str, size: int, max_mib: int) -> None:
    if size > max_mib << 20:
        raise SourceError(
            f"{name} holds more than {max_mib} MiB unpacked. If it is the right one, raise `max_mib` in {SETTINGS_FILE}"
        )
