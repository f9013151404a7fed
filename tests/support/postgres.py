"""A real Postgres server of the test's own, on loopback, that asks for a password."""

import glob
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote

import pytest

PASSWORD = "s3cr@t/pa55-7d41"


class Postgres:
    def __init__(self, port):
        self.port = port

    def url(self, database, password=PASSWORD):
        return f"postgresql://team:{quote(password, safe='')}@127.0.0.1:{self.port}/{database}"

    def run(self, query, database="postgres"):
        import psycopg

        with psycopg.connect(self.url(database), autocommit=True) as connection:
            cursor = connection.execute(query)
            return cursor.fetchall() if cursor.description else []

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        self.run(f"CREATE DATABASE {name}")
        return name


@contextmanager
def postgres_server():
    initdb = max(glob.glob("/usr/lib/postgresql/*/bin/initdb"), default=shutil.which("initdb"))
    if not (initdb and find_spec("psycopg")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs postgresql, and the postgres extra")
    import psycopg

    # Postgres refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, socket.socket() as free:
        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)
        setup = "-D data -U team --pwfile password -A scram-sha-256 --locale C.UTF-8 --no-sync"
        subprocess.run([initdb, *setup.split()], cwd=folder, user=user, check=True, capture_output=True)
        free.bind(("127.0.0.1", 0))
        server = Postgres(free.getsockname()[1])
        free.close()
        argv = [
            Path(initdb).with_name("postgres"),
            *f"-D data -F -h 127.0.0.1 -p {server.port} -k".split(),
            "",
        ]
        with subprocess.Popen(argv, cwd=folder, user=user, stderr=subprocess.DEVNULL) as process:
            try:
                while process.poll() is None:
                    try:
                        server.run("SELECT 1")
                        break
                    except psycopg.OperationalError:
                        time.sleep(0.05)
                yield server
            finally:
                process.send_signal(signal.SIGQUIT)
