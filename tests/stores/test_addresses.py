import traceback

import pytest

from personagraph import InputError
from personagraph.stores import open_store
from personagraph.stores.neo4j.address import credentials, read_address


@pytest.mark.parametrize(
    ("address", "auth", "cause"),
    [
        ("postgres://me:secret@localhost", None, "no store for postgres://"),
        ("neo4j://me:secret@localhost", None, "must not hold credentials"),
        ("neo4j://me:secret/#@localhost", None, "must not hold credentials"),
        ("neo4j://me:secret", None, "neo4j://HOST"),
        ("neo4j://localhost?password=secret", None, "neo4j://HOST"),
        ("neo4j://", None, "neo4j://HOST"),
        ("neo4j://localhost", "me:secret", "pair of strings"),
    ],
)
def test_a_bad_address_or_account_is_refused_without_showing_a_password(address, auth, cause):
    with pytest.raises(InputError, match=cause) as error:
        open_store(address, auth)
    assert "secret" not in "".join(traceback.format_exception(error.value))


def test_the_path_names_the_database():
    assert read_address("neo4j+s://host:7688/people") == ("neo4j+s://host:7688", "people")
    assert read_address("bolt://[::1]/") == ("bolt://[::1]", None)


def test_auth_outranks_the_environment(monkeypatch):
    monkeypatch.setenv("NEO4J_USERNAME", "env")
    monkeypatch.setenv("NEO4J_PASSWORD", "word")
    assert (credentials(None), credentials(("me", "mine"))) == (("env", "word"), ("me", "mine"))
