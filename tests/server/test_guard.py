import pytest

from personagraph import InputError
from personagraph.server import workers
from personagraph.server.guard import KEY_VARIABLE, MAX_BODY_BYTES

EVENTS = "/v1/users/ana/events"
JSON = {"Content-Type": "application/json"}


def test_with_a_key_only_health_is_open(serve):
    client = serve("sésame")
    for wrong in (b"", b"Bearer", b"Bearer s", b"Basic s\xc3\xa9same", b"Bearer \xff"):
        assert client.post(EVENTS, headers={"Authorization": wrong}).status_code == 401
    paths = ("/openapi.json", "/v1/users/ana/explore", "/nothing", "/health")
    assert [client.get(path).status_code for path in paths] == [401, 401, 401, 200]
    headers = {"Authorization": "Bearer sésame".encode(), "Host": "memory.example"}
    assert client.post(EVENTS, headers=headers).status_code == 200


@pytest.mark.parametrize(
    ("name", "value", "status"),
    [
        ("Host", "localhost:{}", 200),
        ("Host", "[::1]:{}", 200),
        ("Host", "memory.example:{}", 403),
        ("Host", "localhost.example", 403),
        ("Host", "127.0.0.1.example", 403),
        ("Origin", "http://localhost:{}", 200),
        ("Origin", "http://localhost:1", 403),
        ("Origin", "http://memory.example:{}", 403),
        ("Origin", "null", 403),
    ],
)
def test_with_no_key_a_foreign_host_or_origin_is_refused(client, name, value, status):
    assert client.post(EVENTS, headers={name: value.format(client.base_url.port)}).status_code == status


@pytest.mark.parametrize("is_chunked", [False, True])
def test_a_body_past_the_limit_is_refused(client, is_chunked):
    for size, status in ((MAX_BODY_BYTES, 200), (MAX_BODY_BYTES + 1, 413)):
        body = b"{}".ljust(size)
        response = client.post(EVENTS, content=iter([body]) if is_chunked else body, headers=JSON)
        assert response.status_code == status
    assert "4 MiB" in response.json()["detail"]


def test_a_form_is_told_to_be_json(client):
    assert "Content-Type: application/json" in client.post(EVENTS, data={"limit": 1}).json()["detail"]


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "memory.example"])
@pytest.mark.parametrize("key", ["", " "])
def test_with_no_key_nothing_but_loopback_is_bound(monkeypatch, tmp_path, host, key):
    monkeypatch.setenv(KEY_VARIABLE, key)
    monkeypatch.delattr(workers.uvicorn, "run")
    with pytest.raises(InputError, match=KEY_VARIABLE):
        workers.serve(host, 0, 1, store=str(tmp_path / "users.db"), redact=False)
    assert list(tmp_path.iterdir()) == []
