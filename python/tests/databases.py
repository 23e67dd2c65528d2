"""A database of each kind for a test, and its own client to look into it."""

import contextlib
import glob
import os
import shutil
import socket
import sqlite3
import subprocess
import tempfile
from pathlib import Path

import psycopg

PASSWORD = "s3cr:et/@word"
ESCAPED_PASSWORD = "s3cr%3Aet%2F%40word"


class Database:
    def __init__(self, url, connect, mark):
        self.url, self.connect, self.mark = url, connect, mark

    def run(self, statement, rows=None):
        """The statement's rows. Each `?` in it takes a value from each of `rows`."""
        with contextlib.closing(self.connect()) as connection:
            cursor = connection.cursor()
            if rows is None:
                cursor.execute(statement)
            else:
                cursor.executemany(statement.replace("?", self.mark), rows)
            found = cursor.fetchall() if cursor.description else None
            connection.commit()
            return found

    def fill(self, table, columns, rows):
        self.run(f"DROP TABLE IF EXISTS {table}")
        self.run(f"CREATE TABLE {table} ({columns})")
        self.run(f"INSERT INTO {table} VALUES ({', '.join('?' * (columns.count(',') + 1))})", rows)


def sqlite(folder):
    return Database(str(folder / "a.db"), lambda: sqlite3.connect(folder / "a.db"), "?")


def postgres_programs():
    """The folder of the server's programs, which Debian keeps off the path."""
    found = shutil.which("initdb") or max(glob.glob("/usr/lib/postgresql/*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


class Server:
    """A PostgreSQL server on a free port of the loopback, which takes only TLS and a password."""

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp())
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        # The server refuses to run as root.
        self.user = "nobody" if os.geteuid() == 0 else None
        (self.folder / "password").write_text(PASSWORD)
        if self.user:
            shutil.chown(self.folder, self.user)
        key = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
        for name in "authority", "stranger":
            self.call(*key, "-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.crt")
        signed = ["-CA", "authority.crt", "-CAkey", "authority.key", "-addext", "basicConstraints=CA:FALSE"]
        name = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]
        self.call(*key, *signed, *name, "-keyout", "server.key", "-out", "server.crt")
        self.call(
            postgres_programs() / "initdb",
            "data",
            "-U",
            "ann",
            "--pwfile=password",
            "-A",
            "scram-sha-256",
            "-E",
            "UTF8",
            "--locale=C",
            "--no-sync",
        )
        (self.folder / "data/pg_hba.conf").write_text("hostssl all all 127.0.0.1/32 scram-sha-256\n")
        settings = (
            f"-p {self.port} -h 127.0.0.1 -k '' -F -l -c ssl_cert_file=../server.crt -c ssl_key_file=../server.key"
        )
        self.call(postgres_programs() / "pg_ctl", "start", "-D", "data", "-l", "log", "-o", settings)

    def call(self, *arguments):
        subprocess.run(arguments, cwd=self.folder, user=self.user, check=True, capture_output=True)

    def stop(self):
        self.call(postgres_programs() / "pg_ctl", "stop", "-D", "data", "-m", "immediate")
        shutil.rmtree(self.folder)

    def url(self, host="127.0.0.1", password=ESCAPED_PASSWORD, query=""):
        return f"postgresql://ann{password and ':'}{password}@{host}:{self.port}/postgres{query}"

    def emptied(self):
        database = Database(self.url(), lambda: psycopg.connect(self.url()), "%s")
        database.run("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        return database
