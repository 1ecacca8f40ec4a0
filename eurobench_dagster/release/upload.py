"""Makes a Hub repository hold exactly one release, in one commit."""

import hashlib
from pathlib import Path

import huggingface_hub as hf
from huggingface_hub.errors import RepositoryNotFoundError
from huggingface_hub.hf_api import RepoSibling

from eurobench_dagster.config.models import Upload
from eurobench_dagster.errors import EuroBenchError, NetworkError, SourceError, some
from eurobench_dagster.files import file_digest
from eurobench_dagster.release.manifest import MANIFEST
from eurobench_dagster.release.reader import Release
from eurobench_dagster.release.verify import demand_sound
from eurobench_dagster.sources.hub import TIMEOUT, ask

_THE_HUBS_OWN = {".gitattributes"}


def upload_release(release: Release, upload: Upload, dry_run: bool = False) -> str:
    """Verifies, commits what differs, and tags the release id. Returns what was done, in words."""
    manifest, repo = release.manifest, str(upload.repo)
    if manifest.sample and not upload.allow_sample:
        raise EuroBenchError(
            "This release is the sample, not benchmark data. To upload it anyway, pass --allow-sample "
            "(`upload.allow_sample` in settings.yaml)."
        )
    if manifest.non_commercial and not upload.allow_non_commercial:
        raise EuroBenchError(
            f"This release holds non-commercial data ({some(manifest.non_commercial)}). If your use allows that, pass "
            "--allow-non-commercial (`upload.allow_non_commercial` in settings.yaml), or build without it."
        )
    demand_sound(release)
    try:
        return ask(lambda: _sync(release, repo, upload.public, dry_run), repo)  # a retry starts by looking again
    except (NetworkError, SourceError, ValueError, RuntimeError) as error:
        cause = "The Hub refused the repository." if isinstance(error, SourceError) else str(error)
        raise EuroBenchError(
            f"The upload to {repo} didn't finish. {cause} Check that HF_TOKEN may write there, and publish again: "
            "the repository never holds half a release."
        ) from None


def _sync(release: Release, repo: str, public: bool, dry_run: bool) -> str:
    api, tag = hf.HfApi(), release.manifest.release_id
    try:
        info = api.dataset_info(repo, files_metadata=True, timeout=TIMEOUT)
    except RepositoryNotFoundError:
        info = None
    remote = {
        file.rfilename: file for file in (info.siblings or [] if info else []) if file.rfilename not in _THE_HUBS_OWN
    }
    if MANIFEST not in remote and (foreign := remote.keys() - {"README.md"}):
        raise EuroBenchError(
            f"{repo} holds files but no release ({some(sorted(foreign), 3)}), and publishing would remove them. "
            "Name a new or empty repository."
        )
    local = {path: release.root / path for path in [*release.manifest.files, MANIFEST]}
    changed = [path for path, file in local.items() if path not in remote or not _same(file, remote[path])]
    stale = sorted(remote.keys() - local.keys())
    is_public = not info.private if info else public
    place = f"{'' if info else 'new '}{'public' if is_public else 'private'} repository {repo}"
    counts = f"{len(changed):,} files uploaded, {len(stale):,} removed" + (f" ({some(stale, 3)})" if stale else "")
    if dry_run:
        return f"Dry run for the {place}: " + (
            f"one commit with {counts}, tagged {tag}." if changed or stale else "nothing to commit."
        )
    head = info.sha if info else None
    if info is None:
        api.create_repo(repo, repo_type="dataset", private=not public, exist_ok=True)
    if changed or stale:
        operations: list[hf.CommitOperation] = [
            *(hf.CommitOperationAdd(path, local[path]) for path in changed),
            *(hf.CommitOperationDelete(path) for path in stale),
        ]
        head = api.create_commit(
            repo, operations, commit_message=f"Release {tag}", repo_type="dataset", parent_commit=head
        ).oid
    api.create_tag(repo, tag=tag, revision=head, repo_type="dataset", exist_ok=True)
    return f"Release {tag} is in the {place}: " + (
        f"one commit with {counts}." if changed or stale else "nothing had changed, so no commit was made."
    )


def _same(file: Path, remote: RepoSibling) -> bool:
    if remote.lfs:
        return remote.lfs.sha256 == file_digest(file)
    data = file.read_bytes()
    return remote.blob_id == hashlib.sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()
