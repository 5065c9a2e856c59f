import pytest

from support.tau import NAMES, SHARED, write_source
from twentyfold_servers.discovery import load
from twentyfold_tau.importer import import_domain


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("tau-bench's data is not in ../shared/tau")
    return SHARED


@pytest.fixture(scope="session")
def folders(shared, tmp_path_factory):
    home = tmp_path_factory.mktemp("tau")
    for name in NAMES:
        import_domain(shared / name, home / name)
    return {name: home / name for name in NAMES}


@pytest.fixture(scope="session")
def domains(folders):
    return {name: load(str(folder))[0] for name, folder in folders.items()}


@pytest.fixture
def source(tmp_path):
    """A tau2 folder of our own making, so that it needs none of tau-bench's data."""
    return write_source(tmp_path / "source")
