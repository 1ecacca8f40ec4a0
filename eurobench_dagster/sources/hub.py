"""Files from the Hugging Face Hub at pinned revisions.

`huggingface_hub` lists, caches and downloads in parallel, and never keeps half a file. This adds a lasting commit for
an unpinned repository, progress, and the difference between "absent" and "unreachable".
"""

import glob
import json
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import httpx2
import huggingface_hub as hf
from huggingface_hub import constants, errors, utils

from eurobench_dagster.config.models import Source
from eurobench_dagster.errors import EuroBenchError, NetworkError, SourceError, some
from eurobench_dagster.files import write_text
from eurobench_dagster.progress import progress
from eurobench_dagster.sources.hub_client import FAILURES, cause_of, explain, info, retrying, status_of, tree

T = TypeVar("T")

PARALLEL_DOWNLOADS = 4  # for each language that is being read
LASTING_LINE_EVERY = 30  # seconds


class _UnreachableError(NetworkError):
    """No connection was made, so another repository would fare no better."""


class _Listing(NamedTuple):
    commit: str
    sizes: dict[str, int]  # by path


class Hub:
    """`folder` keeps the commit that each unpinned repository first had."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = threading.Lock()
        self._answers: dict[tuple[str | None, str | None], _Listing | EuroBenchError] = {}
        self._outages: dict[str | None, NetworkError] = {}  # by repository; None stands for all
        self._meter = _Meter()

    def listing(self, source: Source) -> list[str]:
        return sorted(self._listed(source).sizes)

    def fetch(self, source: Source, paths: Sequence[str]) -> list[Path]:
        repo, (commit, sizes) = str(source.repo), self._listed(source)
        cached = partial(hf.try_to_load_from_cache, repo, revision=commit, repo_type="dataset")

        def missing() -> list[str]:
            return [path for path in paths if not isinstance(cached(path), str)]

        def download() -> None:
            left = missing()
            try:
                _snapshot(repo, commit, allow_patterns=list(map(glob.escape, left)), tqdm_class=self._meter.bar(repo))
            except errors.HfHubHTTPError:
                if missing() == left:  # only a round that brought nothing counts as a failed attempt
                    raise

        while wanted := missing():
            with self._online(repo):
                _ask(download, lambda: f"{repo}: {some(missing(), 1)}")
            if not (arrived := set(wanted) - set(missing())):
                raise SourceError(f"the repository has no {some(wanted, 3)}", absent=True, remedy="Correct `files`")
            self._meter.bytes += sum(sizes[path] for path in arrived)
        return [self._intact(repo, commit, path, Path(str(cached(path))), sizes[path]) for path in paths]

    def revision(self, source: Source) -> str | None:
        return source.revision or _recorded(source, self.folder)

    def state(self, source: Source) -> object:
        """A commit never changes, but a token can open a repository that was skipped."""
        return hf.get_token() is not None

    def _intact(self, repo: str, commit: str, path: str, file: Path, size: int) -> Path:
        """Replaces a file that was damaged in the cache. The library never looks at one again."""
        if file.stat().st_size != size:
            again = partial(hf.hf_hub_download, repo, path, repo_type="dataset", revision=commit, force_download=True)
            with self._online(repo):
                _ask(again, lambda: f"{repo}: {path}")
        return file

    def _listed(self, source: Source) -> _Listing:
        """Asks once for each repository, also where the answer is a refusal."""
        key = (source.repo, source.revision)
        with self._lock:
            if key not in self._answers:
                try:
                    commit = source.revision or self._first_commit(source)
                    self._answers[key] = _Listing(commit, self._sizes(str(source.repo), commit))
                except EuroBenchError as error:
                    self._answers[key] = error
        if isinstance(answer := self._answers[key], EuroBenchError):
            raise answer
        return answer

    def _first_commit(self, source: Source) -> str:
        if commit := _recorded(source, self.folder):
            return commit
        shared = Path(constants.HF_ASSETS_CACHE, "eurobench")  # lets a new --out build offline, from the same commit
        # Version 0.1.0 kept the commit in `listings`, beside a list of files that may be cut short.
        commit = _recorded(source, shared / "commits") or _recorded(source, shared / "listings")
        if not commit:
            with self._online(str(source.repo)):
                commit = str(repository(str(source.repo)).sha)
        for folder in (shared / "commits", self.folder):
            write_text(_record(source, folder), json.dumps({"commit": commit}))
        return commit

    def _sizes(self, repo: str, commit: str) -> dict[str, int]:
        if (files := _cached_tree(repo, commit)) is None:
            progress.info("listing %s", repo)
            with self._online(repo):
                repository(repo, commit)  # has a time limit, which a listing lacks
                files = _ask(partial(_listed_tree, repo, commit), lambda: repo)
        return {file.path: file.size for file in files}

    @contextmanager
    def _online(self, repo: str) -> Iterator[None]:
        """After an outage, fails at once and in the same words: each language would wait through the same retries."""
        if outage := self._outages.get(repo) or self._outages.get(None):
            raise outage
        try:
            yield
        except NetworkError as error:
            raise self._outages.setdefault(None if isinstance(error, _UnreachableError) else repo, error) from None


def _record(source: Source, folder: Path) -> Path:
    return folder / f"{str(source.repo).replace('/', '--')}@main.json"


def _recorded(source: Source, folder: Path) -> str | None:
    try:
        return json.loads(_record(source, folder).read_bytes())["commit"]
    except (OSError, ValueError, LookupError, TypeError):
        return None


def repository(repo: str, revision: str | None = None) -> "hf.DatasetInfo":
    """What the Hub says now of a revision, or of the main branch."""
    return _ask(lambda: info(repo, revision), lambda: repo)


def _cached_tree(repo: str, commit: str) -> list["hf.RepoFile"] | None:
    try:
        return hf.get_cached_repo_tree(repo, repo_type="dataset", revision=commit)
    except errors.CachedRepoTreeNotFoundError:
        return None


def _listed_tree(repo: str, commit: str) -> list["hf.RepoFile"]:
    # A snapshot of no files caches the tree. Forced, it reports a failure rather than settle for the files it has.
    _snapshot(repo, commit, allow_patterns=[], force_download=True)
    return _cached_tree(repo, commit) or tree(repo, commit)  # a gated repository's tree isn't cached


def _snapshot(repo: str, commit: str, **options: Any) -> None:
    hf.snapshot_download(repo, repo_type="dataset", revision=commit, max_workers=PARALLEL_DOWNLOADS, **options)


def _ask(request: Callable[[], T], subject: Callable[[], str]) -> T:
    """Makes a request. Its failures become our own errors."""
    try:
        return retrying(request)
    except FAILURES as error:
        cause = cause_of(error)
    match cause:
        case errors.GatedRepoError():
            remedy = "Accept its terms on the Hub, and set HF_TOKEN"
            raise SourceError("the repository is gated", "repo", remedy=remedy)
        case errors.HfHubHTTPError() if status_of(cause) == 401 and hf.get_token():
            pass  # the library takes a bad token for an absent repository, and a build may skip those
        case errors.RepositoryNotFoundError() | errors.DisabledRepoError():
            remedy = "Correct `repo`, or set HF_TOKEN if it is private"
            raise SourceError("the Hub shows no such data set", "repo", absent=True, remedy=remedy)
        case errors.RevisionNotFoundError():
            remedy = "Correct `revision` in the source's config, or give one if it has none"
            raise SourceError("the Hub has no such commit of it", "revision", remedy=remedy)
    advice = " Check HF_TOKEN and its rights, or unset it." if status_of(cause) in (401, 403) else ""
    kind = _UnreachableError if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout) else NetworkError
    raise kind(f"No usable answer from the Hub for {subject()} ({explain(cause)}).{advice}")


class _Meter:
    """Counts downloads on the spinner's line. A log keeps a line for each repository, and one now and then."""

    def __init__(self) -> None:
        self.bytes = 0
        self._files: Counter[str] = Counter()
        self._lock, self._last_lasting = threading.Lock(), time.monotonic()

    def bar(self, repo: str) -> type[utils.tqdm]:
        """What the library takes for a progress bar."""
        meter = self

        class Bar(utils.tqdm):
            def __init__(self, *arguments: Any, **options: Any) -> None:
                super().__init__(*arguments, **options | {"disable": True})
                self.of_files = "unit" not in options  # the others count bytes

            def update(self, n: float | None = 1) -> None:
                if self.of_files:
                    self.n += 1
                    meter._count(repo, self.n, self.total)

        progress.info("downloading from %s", repo)
        return Bar

    def _count(self, repo: str, done: int, total: int) -> None:
        with self._lock:
            self._files[repo] += 1
            so_far = f"{self._files.total():,} files, {self.bytes / 1e6:,.0f} MB so far"
            progress.info("downloading from %s: %d of %d (%s)", repo, done, total, so_far)
            if self._files[repo] == 1 or time.monotonic() - self._last_lasting > LASTING_LINE_EVERY:
                self._last_lasting = time.monotonic()
                progress.warning("Downloading from %s%s.", repo, f" ({so_far})" if self.bytes else "")
