import pytest

from tests.support.warehouse import DuckDB, PostgreSQL


@pytest.fixture
def duck(workspace):
    return DuckDB(workspace)


@pytest.fixture
def pg(workspace, postgres):
    server = postgres.new_database()
    yield PostgreSQL(workspace, server)
    with postgres.connect() as connection:
        connection.execute(f"drop database {server.database} with (force)")


@pytest.fixture(params=["duck", "pg"])
def dwh(request):
    return request.getfixturevalue(request.param)
