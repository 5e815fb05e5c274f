"""A viser server that no other site in the user's browser can watch or command.

viser checks neither `Origin` nor `Host`, and a browser lets any site open a websocket to
localhost. Listening on this computer alone is therefore not enough.
"""

import io
import json
import logging
import re
import socket
from contextlib import redirect_stdout
from http import HTTPStatus
from typing import Any

import viser
from viser._messages import RunJavascriptMessage
from websockets.asyncio import server as sockets
from websockets.http11 import Request, Response

from lbf_common.errors import InputError

HOST, FIRST_PORT = "127.0.0.1", 8080  # viser counts up from a port that is taken
# Any other name may be a site's own, pointed at this computer (DNS rebinding). The port is free,
# since `ssh -L` may change it.
OWN_HOST = re.compile(r"(localhost|\d+(\.\d+){3}|\[[0-9a-f:]+\])(:\d+)?")


class WebServer(viser.ViserServer):
    """`title` names the browser's tab. A `port` of 0 takes any that is free."""

    def __init__(self, title: str, host: str = HOST, port: int = FIRST_PORT) -> None:
        try:
            socket.create_server((host, 0)).close()  # or viser would wait for ever
        except OSError as error:
            raise InputError(f"cannot serve a page at {host}: {error.strerror}") from error
        # Browsers open spare connections and drop them, and each would print a traceback.
        logging.getLogger("websockets.server").setLevel(logging.CRITICAL)
        # viser has no hook for requests, so ours is slipped into the call that starts its server.
        serve, guarded = sockets.serve, list[bool]()

        def serve_guarded(*args: Any, **options: Any) -> sockets.serve:
            guarded.append(True)
            return serve(*args, **options, process_response=_guard)

        sockets.serve = serve_guarded  # type: ignore[assignment, misc]
        try:
            with redirect_stdout(io.StringIO()):  # viser prints a banner even when told not to
                super().__init__(host, port, "lbf", verbose=False)
        finally:
            sockets.serve = serve  # type: ignore[misc]
        if not guarded:
            self.stop()
            raise RuntimeError(f"viser {viser.__version__} cannot be closed to other sites")
        self.url = f"http://{host}:{self.get_port()}"
        # The share button would open the page to the internet through a relay.
        self.gui.configure_theme(
            control_width="large", dark_mode=True, show_logo=False, show_share_button=False
        )
        self.run_script(f"document.title = {json.dumps(title)}")

    def run_script(self, source: str) -> None:
        """Run JavaScript in every browser that has the page open, or opens it later."""
        self._websock_server.queue_message(RunJavascriptMessage(source))

    def stop(self) -> None:
        with redirect_stdout(io.StringIO()):
            super().stop()


def _guard(connection: sockets.ServerConnection, request: Request, response: Response) -> Response:
    """What is sent in place of viser's response, to a page's request or a websocket's."""
    host, origin = request.headers.get("Host", ""), request.headers.get("Origin")
    if not OWN_HOST.fullmatch(host) or origin not in (None, f"http://{host}"):
        text = "Open this page by itself, at localhost or at the computer's IP address.\n"
        return connection.respond(HTTPStatus.FORBIDDEN, text)
    if "?" in request.path:  # `?websocket=` would let another server run its scripts as our page
        response = connection.respond(HTTPStatus.SEE_OTHER, "")
        response.headers["Location"] = "/"
    # In another site's frame, the user could be led to click on what they cannot see.
    response.headers["Content-Security-Policy"] = "frame-ancestors 'none'"
    return response
