"""A plugin, `pytest -p on_postgres`, that gives every test a metastore in PostgreSQL."""

import pytest
from postgres_server import PostgresServer


@pytest.fixture(scope="session")
def shared_postgres():
    with PostgresServer() as server:
        yield server


@pytest.fixture(autouse=True)
def metastore_in_postgres(skep, shared_postgres):
    shared_postgres.serve(skep)
    yield
    assert not (skep.warehouse / ".skep/metastore.db").exists(), "the test used SQLite"
