import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.desks import PASSWORD, desk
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
    psycopg = pytest.importorskip("psycopg")
    found = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), *filter(None, [shutil.which("initdb")])]
    if not found:
        pytest.skip("PostgreSQL's server is not installed.")
    with tempfile.TemporaryDirectory() as folder:
        # PostgreSQL will not run as root.
        user = {"user": "postgres", "cwd": folder} if os.geteuid() == 0 else {}
        if user:
            shutil.chown(folder, "postgres")
        initdb = [found[0], "-D", f"{folder}/data", "-U", "postgres", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run([*initdb, "--auth-host=scram-sha-256"], check=True, capture_output=True, **user)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        control = [Path(found[0]).with_name("pg_ctl"), "-D", f"{folder}/data", "-s", "-w"]
        options = f"-h 127.0.0.1 -p {port} -k {folder} -F"
        subprocess.run([*control, "-l", f"{folder}/log", "-o", options, "start"], check=True, **user)
        try:
            with psycopg.connect(host=folder, port=port, user="postgres", autocommit=True) as admin:
                admin.execute(f"CREATE ROLE shop LOGIN CREATEDB PASSWORD '{PASSWORD}'")
                admin.execute("CREATE DATABASE shop OWNER shop")
                admin.url = f"postgresql://shop:{PASSWORD.replace('/', '%2F')}@127.0.0.1:{port}/shop"
                yield admin
        finally:
            subprocess.run([*control, "-m", "immediate", "stop"], check=True, **user)
