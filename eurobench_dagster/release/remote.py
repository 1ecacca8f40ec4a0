"""Makes a Hub repository's `main` hold a set of files, in one step and in requests that the Hub accepts.

A change that is too large for one commit gathers in a draft pull request, which is merged when it is whole. Every
attempt starts by looking at what is there, so it sends only what an earlier one didn't.
"""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import huggingface_hub as hf
from huggingface_hub.errors import HfHubHTTPError

from eurobench_dagster.errors import EuroBenchError, some
from eurobench_dagster.files import file_digest
from eurobench_dagster.progress import progress
from eurobench_dagster.sources.hub_client import info, retrying, status_of, tree

Changes = dict[str, Path | None]  # by path in the repository: the file to put there, or None to remove it


class Limit(NamedTuple):
    files: int
    bytes: int


# Of one commit. Base64 adds a third, and huggingface_hub allows itself 1,000 files and 100 MiB. The smaller ones are
# for a Hub that finds a commit too large (413) or too slow (504).
LIMITS = (Limit(250, 40_000_000), Limit(80, 12_000_000), Limit(25, 4_000_000))
_THE_HUBS_OWN = {".gitattributes"}


@dataclass(frozen=True)
class Remote:
    """A repository's files at one commit."""

    repo: str
    commit: str
    private: bool
    files: dict[str, hf.RepoFile]

    @classmethod
    def look(cls, repo: str, revision: str | None = None) -> "Remote":
        found = info(repo, revision)
        files = {file.path: file for file in tree(repo, str(found.sha)) if file.path not in _THE_HUBS_OWN}
        return cls(repo, str(found.sha), bool(found.private), files)

    def changes(self, local: Mapping[str, Path]) -> Changes:
        differing = {path: file for path, file in sorted(local.items()) if not _same(file, self.files.get(path))}
        return {**differing, **dict.fromkeys(sorted(self.files.keys() - local.keys()))}


@dataclass(frozen=True)
class Replacement:
    """Takes `main` from `base` to exactly the `local` files."""

    base: Remote
    local: Mapping[str, Path]
    title: str
    last_check: Callable[[], None]  # just before `main` moves; raises to stop it

    def run(self) -> str:
        """Returns the new commit of `main`."""
        for limit in LIMITS[:-1]:
            try:
                return retrying(partial(self._attempt, limit))
            except HfHubHTTPError as error:
                if status_of(error) not in (413, 504):
                    raise
        return retrying(partial(self._attempt, LIMITS[-1]))

    def _attempt(self, limit: Limit) -> str:
        main = Remote.look(self.base.repo)
        if not (changes := main.changes(self.local)):
            return main.commit  # an attempt that timed out went through after all
        self._demand_unmoved(main.commit)
        if len(list(_batches(changes, limit))) == 1:
            self.last_check()
            _commit(main.repo, changes, self.title, parent_commit=main.commit)
        else:
            self._through_pull_request(limit)
        return self._whole("main")

    def _through_pull_request(self, limit: Limit) -> None:
        api, repo = hf.HfApi(), self.base.repo
        request = _pull_request(repo, f"{self.title}, after {self.base.commit[:7]}")  # another base's would give a mix
        branch = request.git_reference
        batches = list(_batches(Remote.look(repo, branch).changes(self.local), limit))
        for number, batch in enumerate(batches, 1):
            progress.warning("Uploading part %d of %d to %s", number, len(batches), request.url)
            _commit(repo, batch, f"{self.title}, part {number} of {len(batches)}", revision=branch)
        self.last_check()
        self._whole(branch)
        self._demand_unmoved(info(repo).sha)
        if request.status == "draft":
            api.change_discussion_status(repo, request.num, "open", repo_type="dataset")
        api.merge_pull_request(repo, request.num, repo_type="dataset")

    def _demand_unmoved(self, commit: str | None) -> None:
        if commit != self.base.commit:
            raise EuroBenchError(
                f"Someone else changed {self.base.repo} during the upload, so `main` was left as they made it. "
                "Look at their change, and publish again."
            )

    def _whole(self, revision: str | None) -> str:
        """The revision's commit, which must hold the local files."""
        remote = Remote.look(self.base.repo, revision)
        if differing := remote.changes(self.local):
            raise EuroBenchError(
                f"After the upload, `{revision}` of {remote.repo} differs from the release in {some(differing, 3)}. "
                "See that nothing else writes to the release or the repository, and publish again."
            )
        return remote.commit


def _pull_request(repo: str, title: str) -> hf.Discussion:
    """This user's unfinished one with that title, or a new one."""
    api = hf.HfApi()
    for found in api.get_repo_discussions(repo, discussion_type="pull_request", repo_type="dataset"):
        if found.title == title and found.status in ("draft", "open") and found.author == api.whoami()["name"]:
            return found
    description = "`eurobench publish` gathers a release here, and merges it when it is whole. Don't merge it by hand."
    return api.create_pull_request(repo, title, description=description, repo_type="dataset")


def _batches(changes: Changes, limit: Limit) -> Iterator[Changes]:
    batch: Changes = {}
    total = 0
    for path, file in changes.items():
        size = file.stat().st_size if file else 0
        if batch and (len(batch) == limit.files or total + size > limit.bytes):
            yield batch
            batch, total = {}, 0
        batch[path] = file
        total += size
    if batch:
        yield batch


def _commit(
    repo: str, changes: Changes, message: str, revision: str | None = None, parent_commit: str | None = None
) -> None:
    operations: list[hf.CommitOperation] = [
        hf.CommitOperationAdd(path, file) if file else hf.CommitOperationDelete(path) for path, file in changes.items()
    ]
    hf.HfApi().create_commit(
        repo, operations, commit_message=message, repo_type="dataset", revision=revision, parent_commit=parent_commit
    )


def _same(file: Path, remote: hf.RepoFile | None) -> bool:
    if remote is None or remote.size != file.stat().st_size:
        return False
    if remote.lfs:
        return remote.lfs.sha256 == file_digest(file)
    data = file.read_bytes()
    return remote.blob_id == hashlib.sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()
