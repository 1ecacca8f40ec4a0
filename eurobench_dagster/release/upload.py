"""Publishes a release on the Hub: decides whether it may go, and says what it replaces."""

import shlex
import tempfile
from collections.abc import Callable
from pathlib import Path

import huggingface_hub as hf
from huggingface_hub import constants
from huggingface_hub.errors import RepositoryNotFoundError

from eurobench_dagster.config.models import Upload
from eurobench_dagster.errors import EuroBenchError, as_flags, some
from eurobench_dagster.progress import progress
from eurobench_dagster.release.disclosures import unlicensed
from eurobench_dagster.release.losses import describe, losses
from eurobench_dagster.release.manifest import MANIFEST, Manifest
from eurobench_dagster.release.reader import Release
from eurobench_dagster.release.remote import Remote, Replacement
from eurobench_dagster.release.verify import check_files, demand_sound
from eurobench_dagster.sources.hub_client import FAILURES, cause_of, explain, retrying, status_of


def upload_release(
    release: Release, upload: Upload, dry_run: bool = False, *, announce_losses: Callable[[str], None] | None = None
) -> str:
    """Verifies, sends what differs, and tags the release id. Returns what was done, in words.

    Refuses to take anything published away, unless `announce_losses` is there to tell a person first.
    """
    _demand_allowed(release.manifest, upload)
    if constants.HF_HUB_OFFLINE:
        raise EuroBenchError(f"HF_HUB_OFFLINE is set, so nothing was uploaded to {upload.repo}. Unset it to publish.")
    progress.info("verifying the release")
    demand_sound(release)
    try:
        return _publish(release, upload, dry_run, announce_losses)
    except FAILURES as error:
        cause = cause_of(error)
    advice = (
        "Set HF_TOKEN to a token that may write there and open pull requests, and publish again"
        if status_of(cause) in (401, 403) or isinstance(cause, RepositoryNotFoundError)
        else "Publishing again goes on from what has arrived"
    )
    raise EuroBenchError(
        f"The upload to {upload.repo} didn't finish ({explain(cause)}). {advice}: `main` never holds half a release."
    )


def _demand_allowed(manifest: Manifest, upload: Upload) -> None:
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


def _publish(release: Release, upload: Upload, dry_run: bool, announce_losses: Callable[[str], None] | None) -> str:
    api, repo, tag = hf.HfApi(), str(upload.repo), release.manifest.release_id
    local = {path: release.root / path for path in [*release.manifest.files, MANIFEST]}
    progress.info("comparing with %s", repo)
    try:
        remote, age = retrying(lambda: Remote.look(repo)), ""
    except RepositoryNotFoundError:
        remote, age = Remote(repo, "", not upload.public, {}), "new "
        if not dry_run:
            retrying(lambda: api.create_repo(repo, repo_type="dataset", private=not upload.public, exist_ok=True))
            remote = retrying(lambda: Remote.look(repo))
    if lost := _what_is_lost(remote, release.manifest):
        if announce_losses is None:
            raise EuroBenchError(
                f"The release was written, but not uploaded. {lost}\nRepair the cause and build again. To replace it "
                f"anyway: {_command(release, upload)}"
            )
        announce_losses(lost)
    if (unknown := unlicensed(release.manifest)) and not remote.private:
        progress.warning("%s is public, and no licence is known for %s.", repo, some(unknown))

    changes = remote.changes(local)
    stale = [path for path, file in changes.items() if file is None]
    counts = f"{len(changes) - len(stale):,} files uploaded, {len(stale):,} removed"
    counts += f" ({some(stale, 3)})" if stale else ""
    place = f"{age}{'private' if remote.private else 'public'} repository {repo}"
    if dry_run:
        return f"Dry run for the {place}: " + (f"{counts}, tagged {tag}." if changes else "nothing to commit.")
    progress.info("uploading to %s", repo)
    replacement = Replacement(remote, local, f"Release {tag}", lambda: _demand_unchanged(release))
    commit = replacement.run() if changes else remote.commit
    retrying(lambda: api.create_tag(repo, tag=tag, revision=commit, repo_type="dataset", exist_ok=True))
    return f"Release {tag} is in the {place}: " + (
        f"{counts}." if changes else "nothing had changed, so no commit was made."
    )


def _demand_unchanged(release: Release) -> None:
    if any(finding.blocking for finding in check_files(release)):
        raise EuroBenchError(
            f"{release.root} changed during the upload, so `main` was left as it was. Publish again once no build "
            "is running."
        )


def _what_is_lost(remote: Remote, new: Manifest) -> str:
    if MANIFEST not in remote.files:
        if foreign := remote.files.keys() - {"README.md"}:
            raise EuroBenchError(
                f"{remote.repo} holds files but no release ({some(sorted(foreign), 3)}), and publishing would remove "
                "them. Name a new or empty repository."
            )
        return ""
    old = _manifest_of(remote)
    lines = describe(losses(old, new))
    if added := sorted(remote.files.keys() - {MANIFEST, *old.files, *new.files}):
        lines.append(f"files that someone added to the repository: {some(added)}")
    heading = f"{remote.repo} holds release {old.release_id}, and this one lacks:"
    return "\n  ".join([heading, *lines]) if lines else ""


def _manifest_of(remote: Remote) -> Manifest:
    with tempfile.TemporaryDirectory() as folder:
        retrying(
            lambda: hf.hf_hub_download(
                remote.repo, MANIFEST, repo_type="dataset", revision=remote.commit, local_dir=folder
            )
        )
        try:
            return Release.open(Path(folder)).manifest
        except EuroBenchError:
            raise EuroBenchError(
                f"This EuroBench cannot read the {MANIFEST} in {remote.repo}, so it cannot tell what publishing would "
                "remove. Upgrade EuroBench if a newer one wrote it, restore the file, or name a new repository."
            ) from None


def _command(release: Release, upload: Upload) -> str:
    flags = as_flags((key, value) for key, value in upload if value is True)
    return shlex.join(["eurobench", "publish", str(release.root), "--repo", str(upload.repo), *flags])
