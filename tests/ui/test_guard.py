"""Every request here goes to the test's own server on the loopback address."""

import socket

import pytest
from workbench import Server

SOCKET = "/_nicegui_ws/socket.io/?EIO=4&transport="
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec_WebSocket_Version": "13",
    "Sec_WebSocket_Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}
WAYS_IN = {
    "page": ("/networks?", {}, 200),
    "icon": ("/favicon.ico?", {}, 200),
    "polling": (SOCKET + "polling&", {}, 200),
    "socket": (SOCKET + "websocket&", UPGRADE, 101),
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("outside") / "work")
    yield server
    server.stop()


@pytest.fixture(params=WAYS_IN)
def knock(request, server):
    """Tells whether a request gets in, and checks that a refusal is a plain 403."""
    path, usual, welcome = WAYS_IN[request.param]

    def gets_in(query=server.query, **headers):
        status = server.request(path + query, **usual, **headers).status
        assert status in (welcome, 403)
        return status == welcome

    return gets_in


def test_the_token_lets_in_by_the_address_or_the_cookie(knock, server):
    cookie = server.request(f"/?{server.query}").headers.get_all("Set-Cookie")[0]
    assert "HttpOnly" in cookie and "SameSite=Strict" in cookie
    assert knock()
    assert knock("", Cookie=cookie.partition(";")[0], Origin=f"http://{server.host}")
    assert knock(Host=f"localhost:{server.port}")


def test_a_missing_or_wrong_token_is_refused(knock, server):
    assert not knock("")
    assert not knock("token=")
    assert not knock("token=%C3%B1")
    assert not knock(server.query[:-1])
    assert not knock("", Cookie=f"kheplab-token-{server.port}=guess")


def test_a_foreign_host_is_refused(knock, server):
    for host in f"elsewhere.invalid:{server.port}", "localhost", f"localhost.invalid:{server.port}":
        assert not knock(Host=host)
        assert not knock(Host=host, Origin=f"http://{host}")


def test_a_foreign_origin_is_refused(knock, server):
    for origin in "http://elsewhere.invalid", "null", f"http://127.0.0.1:{server.port + 1}":
        assert not knock(Origin=origin)


def test_a_refusal_gives_no_cookie_and_speaks_the_browsers_language(server):
    answer = server.request("/", Accept_Language="fr,es-AR;q=0.8")
    assert "Set-Cookie" not in answer.headers
    assert "dirección completa" in answer.read().decode()


def test_an_upload_past_the_limit_is_refused_before_it_is_read(server):
    path = f"/_nicegui/client/any/upload/1?{server.query}"
    assert server.request(path, "POST", Content_Length="21000000").status == 413
    assert server.request(path, "POST", Transfer_Encoding="chunked").status == 413


def test_no_file_is_served_by_its_path(server):
    (secret := server.workspace.parent / "secret.txt").write_text("hidden words")
    for start in "/", "/../", "/_nicegui/" + "../" * 12, "/%2e%2e/":
        for path in secret, secret.name:
            assert b"hidden words" not in server.request(f"{start}{path}?{server.query}").read()


def test_it_listens_on_the_loopback_address_alone(server):
    assert server.address.startswith("http://127.0.0.1:")
    with socket.socket() as other:
        try:  # on Linux this is loopback too, and is taken if the server has every address
            other.bind(("127.0.0.2", 0))
        except OSError:
            pytest.skip("this system has only one loopback address")
    with socket.socket() as other:
        other.bind(("127.0.0.2", server.port))


def test_a_port_that_is_taken_is_named(server, kheplab):
    assert f"port {server.port}" in kheplab(f"ui --no-browser --port {server.port}", 1).err
