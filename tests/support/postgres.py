"""A PostgreSQL cluster of our own, on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path


def find_initdb():
    return next(
        iter([*Path("/usr/lib/postgresql").glob("*/bin/initdb"), *filter(None, [shutil.which("initdb")])]), None
    )


@contextmanager
def own_cluster(password):
    """Runs SQL as the superuser. Its `url` is that of an empty database, for a role that is no superuser."""
    import psycopg

    with tempfile.TemporaryDirectory() as folder:
        # PostgreSQL will not run as root.
        user = {"user": "postgres", "cwd": folder} if os.geteuid() == 0 else {}
        if user:
            shutil.chown(folder, "postgres")
        initdb = [find_initdb(), "-D", f"{folder}/data", "-U", "postgres", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run([*initdb, "--auth-host=scram-sha-256"], check=True, capture_output=True, **user)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        control = [Path(find_initdb()).with_name("pg_ctl"), "-D", f"{folder}/data", "-s", "-w"]
        options = f"-h 127.0.0.1 -p {port} -k {folder} -F"
        subprocess.run([*control, "-l", f"{folder}/log", "-o", options, "start"], check=True, **user)
        try:
            with psycopg.connect(host=folder, port=port, user="postgres", autocommit=True) as admin:
                admin.execute(f"CREATE ROLE shop LOGIN CREATEDB PASSWORD '{password}'")
                admin.execute("CREATE DATABASE shop OWNER shop")
                admin.url = f"postgresql://shop:{password.replace('/', '%2F')}@127.0.0.1:{port}/shop"
                yield admin
        finally:
            subprocess.run([*control, "-m", "immediate", "stop"], check=True, **user)
