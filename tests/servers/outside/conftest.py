import pytest

from support.desks import PASSWORD, desk
from support.postgres import find_initdb, own_cluster
from twentyfold_servers.discovery import load


@pytest.fixture
def opened(tmp_path):
    """Loads a folder, or makes one for the desk server, and closes the domain afterwards."""
    domains = []

    def open_(settings="", *, folder=None, **options):
        domains.extend(load(str(folder or desk(tmp_path / f"desk{len(domains)}", settings, **options))))
        return domains[-1]

    yield open_
    for domain in domains:
        domain.close()


@pytest.fixture(scope="module")
def domain(tmp_path_factory):
    (found,) = load(desk(tmp_path_factory.mktemp("desk"), "spares = 0"))
    yield found
    found.close()


@pytest.fixture(scope="module")
def cluster():
    """Runs SQL as the superuser. Its `url` is that of an empty database, for a role that is no superuser."""
    pytest.importorskip("psycopg")
    if not find_initdb():
        pytest.skip("PostgreSQL's server is not installed.")
    with own_cluster(PASSWORD) as admin:
        yield admin
