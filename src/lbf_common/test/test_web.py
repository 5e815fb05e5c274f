"""Every request here goes to the server that the test starts, whatever its headers say."""

import socket
from contextlib import closing
from http.client import HTTPConnection

import pytest
import viser
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from lbf_common.web import HOST, WebServer


@pytest.fixture(scope="module")
def server():
    server = WebServer("a title", port=0)
    yield server
    server.stop()


def get(server, path="/", **headers):
    with closing(HTTPConnection(HOST, server.get_port())) as connection:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        response.read()
        return response


def first_message(server, host, origin):
    with (
        socket.create_connection((HOST, server.get_port())) as sock,
        connect(
            f"ws://{host}", sock=sock, origin=origin, subprotocols=[f"viser-v{viser.__version__}"]
        ) as websocket,
    ):
        return websocket.recv(timeout=30)


@pytest.mark.parametrize("host", ["127.0.0.1:8080", "localhost:9000", "[::1]:8080", "192.0.2.7"])
def test_the_page_itself_is_served_also_through_a_tunnel(server, host):
    assert get(server, Host=host).status == 200
    assert first_message(server, host, f"http://{host}")


@pytest.mark.parametrize(
    ("host", "origin"),
    [
        ("127.0.0.1:8080", "https://site.example"),
        ("127.0.0.1:8080", "http://127.0.0.1:3000"),
        ("127.0.0.1:8080", "null"),
        ("site.example:8080", "http://site.example:8080"),
        ("localhost.site.example", "http://localhost.site.example"),
        ("127.0.0.1.site.example", "http://127.0.0.1.site.example"),
    ],
)
def test_another_site_is_refused(server, host, origin):
    assert get(server, Host=host, Origin=origin).status == 403
    with pytest.raises(InvalidStatus, match="403"):
        first_message(server, host, origin)


def test_a_link_cannot_hand_the_page_to_another_server(server):
    response = get(server, "/?websocket=ws://site.example")
    assert (response.status, response.getheader("Location")) == (303, "/")


def test_the_page_cannot_be_framed(server):
    assert get(server).getheader("Content-Security-Policy") == "frame-ancestors 'none'"
