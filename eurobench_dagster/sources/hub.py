"""Files from the Hugging Face Hub at pinned revisions.

`huggingface_hub` caches files, resumes a cut connection and never keeps half a file. This adds a cached listing,
bounded retries for the requests that it doesn't repeat, and the difference between "absent" and "unreachable".
"""

import json
import re
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import httpx2
import huggingface_hub as hf
from huggingface_hub import constants, errors
from huggingface_hub.utils import disable_progress_bars, parse_ratelimit_headers

from eurobench_dagster.config.models import Source
from eurobench_dagster.errors import EuroBenchError, NetworkError, SourceError
from eurobench_dagster.files import write_text

T = TypeVar("T")

PARALLEL_DOWNLOADS = 4
ATTEMPTS = 4
LONGEST_WAIT = 310  # seconds; the Hub's rate limits reset every five minutes
TIMEOUT = 30

_downloads = threading.BoundedSemaphore(PARALLEL_DOWNLOADS)
_FAILURES = (httpx2.HTTPError, errors.EntryNotFoundError, errors.XetDownloadError, ConnectionError)


class Hub:
    """`folder` keeps each repository's listing, and with it the commit that an unpinned one first had."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = threading.Lock()
        self._answers: dict[str, dict[str, Any] | EuroBenchError] = {}

    def listing(self, source: Source) -> list[str]:
        return self._info(source)["files"]

    def fetch(self, source: Source, paths: Sequence[str]) -> list[Path]:
        revision, repo = self._info(source)["commit"], str(source.repo)

        def download(path: str) -> Path:
            def request() -> str:
                return str(hf.hf_hub_download(repo, path, repo_type="dataset", revision=revision))

            with _downloads:
                return Path(ask(request, f"{repo}: {path}"))

        disable_progress_bars()
        with ThreadPoolExecutor(PARALLEL_DOWNLOADS) as pool:
            return list(pool.map(download, paths))  # the first failure cancels those that haven't begun

    def revision(self, source: Source) -> str | None:
        return source.revision or (self._saved(source, self.folder) or {}).get("commit")

    def state(self, source: Source) -> object:
        """A commit never changes, but a token can open a repository that was skipped."""
        return hf.get_token() is not None

    def _info(self, source: Source) -> dict[str, Any]:
        name = _file_name(source)
        with self._lock:
            if name not in self._answers:
                try:
                    self._answers[name] = self._saved(source, self.folder) or self._list(source)
                except EuroBenchError as error:
                    self._answers[name] = error
        if isinstance(answer := self._answers[name], EuroBenchError):
            raise answer
        return answer

    def _list(self, source: Source) -> dict[str, Any]:
        shared = Path(constants.HF_ASSETS_CACHE, "eurobench", "listings")  # lets a new --out build offline
        if not (info := self._saved(source, shared)):
            found = repository(str(source.repo), source.revision)
            info = {"commit": found.sha, "files": sorted(file.rfilename for file in found.siblings or [])}
        for folder in (shared, self.folder):
            write_text(folder / _file_name(source), json.dumps(info))
        return info

    @staticmethod
    def _saved(source: Source, folder: Path) -> dict[str, Any] | None:
        try:
            return json.loads((folder / _file_name(source)).read_bytes())
        except (OSError, ValueError):
            return None


def _file_name(source: Source) -> str:
    return f"{str(source.repo).replace('/', '--')}@{source.revision or 'main'}.json"


def repository(repo: str, revision: str | None = None) -> "hf.DatasetInfo":
    """What the Hub says now of a revision, or of the main branch."""
    return ask(lambda: hf.HfApi().dataset_info(repo, revision=revision, timeout=TIMEOUT), repo)


def ask(request: Callable[[], T], subject: str) -> T:
    """Makes a request, waiting as told after 429 and backing off after 5xx. Failures become our own errors."""
    for attempt in range(1, ATTEMPTS + 1):
        try:
            return request()
        except errors.GatedRepoError:
            raise SourceError(
                "the repository is gated. Accept its terms on the Hub, and set HF_TOKEN", "repo"
            ) from None
        except (errors.RepositoryNotFoundError, errors.DisabledRepoError):
            raise SourceError(
                "the Hub shows no such data set. Correct `repo`, or set HF_TOKEN if it is private", "repo", absent=True
            ) from None
        except errors.RevisionNotFoundError:
            raise SourceError(
                "the Hub has no such commit of it. Correct `revision` in the source's config", "revision"
            ) from None
        except _FAILURES as error:
            wait = _wait_before_retry(error, attempt)
            if wait is None or attempt == ATTEMPTS:
                raise NetworkError(f"No usable answer from the Hub for {subject} ({_cause(error)}).") from None
        time.sleep(wait)
    raise AssertionError("unreachable")


def _wait_before_retry(error: Exception, attempt: int) -> float | None:
    """None where a retry won't help, or `huggingface_hub` has made its own."""
    back_off = 2.0 ** (attempt - 2)
    if not isinstance(error, errors.HfHubHTTPError):
        return back_off if isinstance(error, httpx2.TransportError) and attempt == 1 else None
    response = error.response
    if response.status_code != 429:
        return back_off if response.status_code >= 500 else None
    limit, told = parse_ratelimit_headers(response.headers), response.headers.get("Retry-After", "")
    wait = float(told) if told.isdigit() else limit.reset_in_seconds if limit else back_off
    return wait if wait <= LONGEST_WAIT else None


def _cause(error: BaseException) -> str:
    """A short cause, with no address or header in it: either could hold a token."""
    if constants.HF_HUB_OFFLINE:
        return "HF_HUB_OFFLINE is set, and it isn't in the cache"
    while isinstance(error, errors.LocalEntryNotFoundError) and error.__cause__:
        error = error.__cause__
    if isinstance(error, errors.HfHubHTTPError):
        status = error.response.status_code
        return f"HTTP {status}" + ("; check HF_TOKEN and its rights" if status in (401, 403) else "")
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", type(error).__name__).lower()
