"""Downloads an archive once, whole or not at all."""

from pathlib import Path
from time import sleep

import httpx2

from eurobench_dagster.errors import SourceError
from eurobench_dagster.files import digest, replacing
from eurobench_dagster.pipeline.store import progress
from eurobench_dagster.training.settings import SETTINGS_FILE, TrainingSource

WAITS = (1, 4)  # seconds before each retry, unless the server names a time
LONGEST_WAIT = 60
TIMEOUT = 30


def download(source: TrainingSource, folder: Path, max_mib: int) -> Path:
    """The archive's copy in `folder`, fetched if there is none from this address."""
    path = folder / digest(str(source.url))[:12] / source.archive
    waits = iter(WAITS)
    while not path.is_file():
        try:
            _save(source, path, max_mib)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            response = error.response if isinstance(error, httpx2.HTTPStatusError) else None
            lasting = response is not None and response.status_code < 500 and response.status_code != 429
            wait, told = next(waits, None), response.headers.get("Retry-After", "") if response else ""
            if lasting or wait is None:
                cause = f"HTTP {response.status_code}" if response else type(error).__name__
                raise SourceError(
                    f"{source.url} could not be downloaded ({cause}). Try again, correct `url` in {SETTINGS_FILE}, "
                    "or get the archives another way and name their folder with --archives"
                ) from None
            sleep(min(int(told), LONGEST_WAIT) if told.isdecimal() else wait)
    return path


def _save(source: TrainingSource, path: Path, max_mib: int) -> None:
    with (
        httpx2.stream("GET", str(source.url), follow_redirects=True, timeout=TIMEOUT) as response,
        replacing(path) as temporary,
        temporary.open("wb") as file,
    ):
        for chunk in response.raise_for_status().iter_bytes(2**20):
            if file.tell() + len(chunk) > max_mib << 20:
                raise SourceError(
                    f"{source.url} sends more than {max_mib} MiB. Correct `url`, or raise `max_mib`, in {SETTINGS_FILE}"
                )
            file.write(chunk)
            progress.info("%s: downloaded %d MiB", source.title, file.tell() >> 20)
