"""The web page's server. It draws for each browser that is open, and does nothing for none."""

import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue

from lbf_common.web import FIRST_PORT, WebServer
from lbf_viewer.events import Event, cause, events
from lbf_viewer.player import Player
from lbf_viewer.run import Run
from lbf_viewer.view import GoalSender, View

SCENE_PERIOD, PANEL_PERIOD = 0.04, 0.2  # wall seconds


class Page:
    """A run is live if goals can be sent to it. A recording opens at the cause of its failure."""

    def __init__(
        self, run: Run, send_goal: GoalSender | None = None, port: int = FIRST_PORT
    ) -> None:
        self._run, self._send_goal = run, send_goal
        self.player = Player(run, live=bool(send_goal))
        if not send_goal:
            self.player.seek(why.time if (why := cause(run)) else 0.04)
        self.server = WebServer("lbf", port=port)
        self.views: dict[int, View] = {}
        self._actions, self._closing = SimpleQueue[Callable[[], None]](), False
        self._scene_shown = self._panels_shown = tuple[object, ...]()
        self._panels_due, self._happened = 0.0, list[Event]()
        self.server.on_client_connect(lambda _: self._actions.put(lambda: None))
        self._thread = threading.Thread(target=self._serve, name="page", daemon=True)
        self._thread.start()

    def close(self) -> None:
        """The browsers keep what is drawn last."""
        self._closing = True
        self._actions.put(lambda: None)
        self._thread.join()
        if self.views:
            time.sleep(PANEL_PERIOD)  # for it to be sent
        self.server.stop()

    def _serve(self) -> None:
        last, closed, complaint = time.monotonic(), False, ""
        while not closed:
            actions = []
            with suppress(Empty):
                actions.append(self._actions.get(timeout=SCENE_PERIOD if self.views else 1.0))
                while True:
                    actions.append(self._actions.get_nowait())
            closed, now = self._closing, time.monotonic()
            try:
                for action in actions:
                    action()
                self.player.advance(now - last)
                self._draw(bool(actions))
            except Exception:  # one odd message must not cost the rest of the run its page
                if complaint != (complaint := traceback.format_exc()):
                    traceback.print_exc()
            last = now

    def _draw(self, asked: bool) -> None:
        run, player, clients = self._run, self.player, self.server.get_clients()
        self.views = {
            number: self.views.get(number)
            or View(client, run, player, self._actions.put, self._send_goal)
            for number, client in clients.items()
        }
        for view in self.views.values():
            view.fit()
        moment = player.time, player.playing, player.growing, run.scene
        panels = (*moment, run.end) != self._panels_shown and time.monotonic() >= self._panels_due
        if not self.views or not (asked or panels or moment != self._scene_shown):
            return
        self._scene_shown = moment
        if asked or panels:
            self._panels_shown = (*moment, run.end)
            self._panels_due = time.monotonic() + PANEL_PERIOD
            self._happened, why = events(run), None if player.growing else cause(run)
            for view in self.views.values():
                view.show_panels(self._happened, why)
        for view in self.views.values():
            view.show_scene(self._happened)
