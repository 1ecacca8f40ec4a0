"""Puts a finished release in place of the last one, in one step and without losing anyone's files."""

import ctypes
import errno
import os
import shutil
import sys
import tempfile
from pathlib import Path

from eurobench_dagster.errors import EuroBenchError
from eurobench_dagster.release.manifest import MANIFEST
from eurobench_dagster.release.reader import Release

_AT_FDCWD, _SWAP = -100, 2  # RENAME_EXCHANGE on Linux, RENAME_SWAP on macOS


def ensure_replaceable(target: Path) -> None:
    if not target.is_symlink() and (not target.exists() or (target.is_dir() and not any(target.iterdir()))):
        return
    try:
        if not target.is_symlink() and Release.open(target):
            return
    except EuroBenchError:
        pass
    raise EuroBenchError(
        f"{target} is not a release that this EuroBench can read, so it was left as it is. "
        "Move it away, or choose another --out."
    )


def recover(staging: Path, target: Path) -> None:
    """Tidies up after a build that was killed."""
    parked = _parked(staging)
    if parked.exists() and not target.exists():
        parked.rename(target)
    for leftover in (staging, parked):
        shutil.rmtree(leftover, ignore_errors=True)


def promote(staging: Path, target: Path) -> Path | None:
    """Returns the folder, if any, to which files that someone added to the last release were moved."""
    ensure_replaceable(target)
    _flush(staging)
    kept = _set_aside(target) if (target / MANIFEST).exists() else None
    if not target.exists():
        staging.rename(target)
    elif not _exchange(staging, target):
        target.rename(_parked(staging))  # for an instant there is no release; `recover` undoes a kill here
        staging.rename(target)
    recover(staging, target)
    return kept


def _parked(staging: Path) -> Path:
    return staging.with_name("previous")


def _flush(folder: Path) -> None:
    """Forces the files to disk, so that a late "disk full" or a power cut cannot spoil the new release."""
    for path in folder.rglob("*.jsonl"):
        with path.open("rb+") as file:
            os.fsync(file.fileno())


def _set_aside(target: Path) -> Path | None:
    ours = {MANIFEST, *Release.open(target).manifest.files}
    paths = [path.relative_to(target) for path in target.rglob("*") if path.is_symlink() or not path.is_dir()]
    strays = [path for path in paths if path.as_posix() not in ours and "__pycache__" not in path.parts]
    if not strays:
        return None
    folder = Path(tempfile.mkdtemp(prefix="kept-from-release-", dir=target.parent))
    for path in strays:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (target / path).rename(folder / path)
    return folder


def _exchange(first: Path, second: Path) -> bool:
    """Swaps two folders atomically. False where the system or the file system (NFS) cannot."""
    libc = ctypes.CDLL(None, use_errno=True) if sys.platform != "win32" else None
    if rename := getattr(libc, "renameat2", None):
        failed = rename(_AT_FDCWD, bytes(first), _AT_FDCWD, bytes(second), _SWAP)
    elif rename := getattr(libc, "renamex_np", None):
        failed = rename(bytes(first), bytes(second), _SWAP)
    else:
        return False
    if failed and (code := ctypes.get_errno()) not in (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP):
        raise OSError(code, os.strerror(code), str(second))
    return not failed
