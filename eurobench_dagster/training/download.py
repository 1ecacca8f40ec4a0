"""Downloads an archive once, whole or not at all."""

from pathlib import Path

import httpx2
from huggingface_hub.utils import hf_raise_for_status

from eurobench_dagster.errors import SourceError
from eurobench_dagster.files import digest, replacing
from eurobench_dagster.progress import progress
from eurobench_dagster.sources.hub_client import TIMEOUT, retrying
from eurobench_dagster.training.settings import SETTINGS_FILE, TrainingSource


def download(source: TrainingSource, folder: Path, max_mib: int) -> Path:
    """The archive's copy in `folder`, fetched if there is none from this address."""
    path = folder / digest(str(source.url))[:12] / source.archive
    try:
        if not path.is_file():
            retrying(lambda: _save(source, path, max_mib))
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        cause = (
            f"HTTP {response.status_code}" if (response := getattr(error, "response", None)) else type(error).__name__
        )
        raise SourceError(
            f"{source.url} could not be downloaded ({cause}). Try again, correct `url` in {SETTINGS_FILE}, "
            "or get the archives another way and name their folder with --archives"
        ) from None
    return path


def _save(source: TrainingSource, path: Path, max_mib: int) -> None:
    with (
        httpx2.stream("GET", str(source.url), follow_redirects=True, timeout=TIMEOUT) as response,
        replacing(path) as temporary,
        temporary.open("wb") as file,
    ):
        hf_raise_for_status(response)
        for chunk in response.iter_bytes(2**20):
            if file.tell() + len(chunk) > max_mib << 20:
                raise SourceError(
                    f"{source.url} sends more than {max_mib} MiB. Correct `url`, or raise `max_mib`, in {SETTINGS_FILE}"
                )
            file.write(chunk)
            progress.info("%s: downloaded %d MiB", source.title, file.tell() >> 20)
