import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from eurobench_dagster.build import build_release
from eurobench_dagster.pipeline.options import Options

SHARED = Path(__file__).parents[2] / "shared"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_dagster_instance():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("DAGSTER_HOME", raising=False)
        yield


@pytest.fixture(scope="session")
def real_hub():
    if not (SHARED / "hub").is_dir():
        pytest.skip("the real upstream rows are not in ../shared/hub")
    return SHARED / "hub"


@pytest.fixture(scope="session")
def real_release(real_hub, tmp_path_factory):
    """The release built from the real rows. Read it; don't change it."""
    return build_release(Options(tmp_path_factory.mktemp("real"), mirror=real_hub, allow_partial=True)).root


@pytest.fixture(scope="session")
def sample_release(tmp_path_factory):
    """The release built from the sample. Read it; don't change it."""
    return build_release(Options(tmp_path_factory.mktemp("sample"), sample=True)).root


@pytest.fixture
def release_copy(sample_release, tmp_path):
    return shutil.copytree(sample_release, tmp_path / "copy")
