"""What one browser shows: the scene, a panel beside it, and the timeline under it."""

import math
from collections.abc import Callable
from functools import partial
from importlib.resources import files
from typing import Any

import cv2
import numpy as np
import viser

from lbf_common.arrays import Array
from lbf_operator.thinning import BLANK, PREVIEW_SIZE
from lbf_viewer import words
from lbf_viewer.events import Event
from lbf_viewer.player import Player
from lbf_viewer.plots import JointPlot
from lbf_viewer.run import Run
from lbf_viewer.scene import VIEWS, Scene

STYLE = files("lbf_viewer").joinpath("page.css").read_text()
PANEL_SHARE, PANEL_WIDTHS, MARGIN = 0.3, (410, 600), 10  # of the window; px
ABOVE_PLOT, PLOT_HEIGHTS = 600, (112, 360)  # px
SPEEDS = {f"{speed:g}x": speed for speed in (0.1, 0.25, 1.0, 4.0)}
LAYERS = {
    "Map": ("map",),
    "Route": ("plan", "goal_pose"),
    "Crossings": ("markers",),
    "Heights": ("terrain",),
}
ICONS = {
    "Previous": viser.Icon.PLAYER_SKIP_BACK,
    "Back": viser.Icon.CHEVRON_LEFT,
    "Play": viser.Icon.PLAYER_PLAY,
    "Pause": viser.Icon.PLAYER_PAUSE,
    "Step": viser.Icon.CHEVRON_RIGHT,
    "Next": viser.Icon.PLAYER_SKIP_FORWARD,
    "Live": viser.Icon.BROADCAST,
}
CAPTIONS = ("left camera", "right camera", "depth: red is near")
ROOM_AHEAD = 10  # s by which a live timeline grows at a time
GoalSender = Callable[[Array, Array], None]  # takes x and y in the world, and in odom


class View:
    """Its handlers hand their work to `later`, so that one thread does all the drawing."""

    def __init__(
        self,
        client: viser.ClientHandle,
        run: Run,
        player: Player,
        later: Callable[[Callable[[], None]], None],
        send_goal: GoalSender | None,
    ) -> None:
        self._client, self._run, self._player, self._later = client, run, player, later
        self._send_goal, self._width = send_goal, 0
        self._jpegs: list[bytes | None] | None = None
        self.scene = Scene(client, run)
        self._add_panel(client.gui)
        self._add_timeline(client.gui)
        if send_goal:
            client.scene.on_click()(lambda click: later(partial(self._on_click, click)))

    def _add_panel(self, gui: viser.GuiApi) -> None:
        gui.add_html(f"<style>{STYLE}</style>")
        camera = self._client.camera
        width = np.clip(PANEL_SHARE * camera.image_width, *PANEL_WIDTHS)
        gui.main_panel.dock_right()
        gui.main_panel.set_width(float(width))
        self._status, self._now = gui.add_html(""), gui.add_html("")
        self._pictures = gui.add_image(
            np.hstack([_picture(None)] * len(CAPTIONS)), format="jpeg", jpeg_quality=90
        )
        self._captions, self._scores = gui.add_html(""), gui.add_html("")
        tabs = gui.add_tab_group()
        with tabs.add_tab("Events"):
            self._events = gui.add_html("")
        with tabs.add_tab("Joints"):
            self._plot = JointPlot(
                gui, int(np.clip(camera.image_height - ABOVE_PLOT, *PLOT_HEIGHTS))
            )
        with tabs.add_tab("Nodes"):
            self._health = gui.add_html("")
        with tabs.add_tab("Layers"):
            shown = {name: name != "Heights" or not self._run.true_pose for name in LAYERS}
            self._layers = {name: gui.add_checkbox(name, shown[name]) for name in LAYERS}
        controls: list[Any] = [self._plot.joint, *self._layers.values()]
        for control in controls:
            control.on_update(lambda _: self._later(lambda: None))  # to be drawn anew

    def _add_timeline(self, gui: viser.GuiApi) -> None:
        player, self._bar = self._player, gui.add_panel()
        with self._bar.add_tab("Timeline"):
            self._bands = gui.add_html("")
            self._slider: Any = gui.add_slider("Time, s", 0.0, 1.0, 0.02, 0.0, marks=())
            self._button(gui, "Previous", "shift+arrowleft", partial(player.skip, -1))
            self._button(gui, "Back", "arrowleft", partial(player.step, -1))
            self._play = self._button(gui, "Play", "space", player.toggle)
            self._button(gui, "Step", "arrowright", partial(player.step, 1))
            self._button(gui, "Next", "shift+arrowright", partial(player.skip, 1))
            self._live = self._button(gui, "Live", "end", player.catch_up)
            self._speed = gui.add_dropdown("Speed", [*SPEEDS], initial_value=f"{player.speed:g}x")
            views = gui.add_button_group("View", VIEWS)
        self._slider.on_update(self._on_slide)
        self._speed.on_update(lambda _: setattr(player, "speed", SPEEDS[self._speed.value]))
        views.on_click(lambda _: self._later(partial(self.scene.look, views.value)))

    def _button(self, gui: Any, label: str, keys: str, action: Callable[[], None]) -> Any:
        button = gui.add_button(label, color="gray", icon=ICONS[label])
        modifier, _, key = keys.rpartition("+")
        button.on_click(lambda _: self._later(action))
        command = gui.add_command(label, hotkey=key, modifier=modifier or None)
        command.on_trigger(lambda _: self._later(action))
        return button

    def _on_slide(self, event: viser.GuiEvent[Any]) -> None:
        if event.client:  # not our own change
            self._later(partial(self._player.seek, self._slider.value))

    def _on_click(self, click: viser.SceneClickEvent) -> None:
        places = self.scene.floor_point(np.array(click.ray_origin), np.array(click.ray_direction))
        if places and self._send_goal and self._player.live:
            self._send_goal(*places)

    def fit(self) -> None:
        """The timeline is as wide as the scene."""
        width = max(self._client.camera.image_width - 2 * MARGIN, 300)
        if width != self._width:
            self._width = width
            self._bar.float(x=MARGIN, y=-MARGIN, width=width)

    def show_scene(self, happened: list[Event]) -> None:
        layers = [
            topic for name, box in self._layers.items() if box.value for topic in LAYERS[name]
        ]
        with self._client.atomic():
            self.scene.show(self._player.time, happened, layers)

    def show_panels(self, happened: list[Event], why: Event | None) -> None:
        run, player, time = self._run, self._player, self._player.time
        self._status.content = words.status(run, player, why)
        self._now.content = words.now(run, time, happened)
        self._scores.content = words.scores(run, time)
        self._events.content = words.event_list(happened, time)
        self._health.content = words.health(run, time)
        self._plot.show(run, time)
        self._show_pictures(time)

        end = (run.end // ROOM_AHEAD + 1) * ROOM_AHEAD if player.growing else run.end
        end = max(math.ceil(round(end * 50, 6)) / 50, run.start + 0.02)
        self._bands.content = words.timeline(run, happened, end)
        self._slider.min, self._slider.max = float(math.floor(run.start)), end
        self._slider.value = round(time, 2)
        self._play.label = label = "Pause" if player.playing else "Play"
        self._play.icon = ICONS[label]
        self._live.visible, self._live.color = player.growing, "teal" if player.live else "gray"

    def _show_pictures(self, time: float) -> None:
        rows = [track.row(time) for track in self._run.pictures.values()]
        ages = [time - row[0] if row else None for row in rows]
        self._captions.content = words.captions(dict(zip(CAPTIONS, ages, strict=True)))
        if (jpegs := [row and row[1] for row in rows]) != self._jpegs:
            self._jpegs, self._pictures.image = jpegs, np.hstack([*map(_picture, jpegs)])


def _picture(jpeg: bytes | None) -> Array:
    width, height = PREVIEW_SIZE
    pixels = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR) if jpeg else None
    if pixels is None:
        return np.full((height, width, 3), BLANK, np.uint8)
    return np.asarray(cv2.resize(pixels, PREVIEW_SIZE)[..., ::-1])
