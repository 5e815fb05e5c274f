"""What the page shows: the selected pose, a pose that is being tried, or a frame of a preview."""

from concurrent.futures import Future, ThreadPoolExecutor

from lbf_common.arrays import Array
from lbf_description.robot import TICK
from lbf_motion.checks import pose_findings
from lbf_motion.editor.editing import Editing
from lbf_motion.editor.panel import Panel
from lbf_motion.editor.player import Player
from lbf_motion.editor.previews import Film, way_here
from lbf_motion.editor.scene import Scene
from lbf_motion.editor.status import Line, Status, balance, touching
from lbf_motion.posing import Posed
from lbf_motion.statics import Stance


class View:
    def __init__(self, editing: Editing, scene: Scene, panel: Panel) -> None:
        self._editing, self._scene, self._panel = editing, scene, panel
        self._status, self._worker = Status(scene.server.gui), ThreadPoolExecutor(1)
        self.pose = editing.pose  # it is ahead of `editing` during a drag
        self._player: Player | None = None
        self._tick: int | None = None  # of the film, if one is in view
        self._warnings: Future[list[str]] | None = None  # being worked out

    def close(self) -> None:
        self._stop()
        self._worker.shutdown(cancel_futures=True)

    def show_version(self, *message: Line) -> None:
        self._stop()
        self.pose = self._editing.pose
        self._panel.show_version()
        self._status.say(*message)
        self._show_pose()
        self._warnings = self._worker.submit(way_here, self._editing.now)

    def show_trial(self, pose: Posed) -> None:
        self._stop()
        self.pose = pose
        self._status.say()
        self._show_pose(held=self._panel.in_use)

    def play(self, preview: str, paused_at: float | None = None) -> None:
        self._stop()
        self._player, self._tick = Player(self._worker, preview, self._editing.now, paused_at), -1

    def scrub(self, seconds: float) -> None:
        if self._player:
            self._player.seek(seconds)
        else:
            self.play("Play", max(0.0, seconds))

    def advance(self) -> None:
        """Show what the background has finished, and the next frame of a film."""
        if self._warnings and self._warnings.done():
            if warnings := self._warnings.result():
                self._show_pose(*warnings)
            self._warnings = None
        if not (player := self._player):
            return
        if not (film := player.film):
            done = f", {player.done:.0%} done" if player.done else ""
            self._status.say(Line(f"working on it{done}; any edit stops that"))
        elif (tick := player.tick(film)) != self._tick:
            self._tick, caption = tick, Line(film.caption, "good" if film.good else "note")
            self._status.say(caption, *(Line(text, "note") for text in film.warnings))
            if tick is None:
                self._show_pose(holds=film.good or player.preview != "Hold pose")
            else:
                self._show_frame(film, tick, player.playing)

    def _stop(self) -> None:
        for job in (self._player, self._warnings):
            if job:
                job.cancel()
        self._player = self._warnings = None

    def _show_pose(self, *warnings: str, held: str = "", holds: bool = True) -> None:
        """`holds` is False if physics has shown that its balance is no use."""
        editing, pose, now = self._editing, self.pose, self._editing.now
        stance, keyframes = self._show_robot(pose.qpos), now.skill.keyframes
        self._scene.place_handles(editing.moves.places(pose.qpos), held)
        self._panel.show_joints(pose.qpos)
        self._panel.show_clock(keyframes[now.selected].time, keyframes[-1].time)
        lines = [Line(text, "note") for text in warnings]
        for _, text, fault in pose_findings(now.skill, now.selected, pose, stance, editing.solver):
            lines.append(Line(text, "fault" if fault else "note"))
        if stance.balanced and holds:
            lines.append(balance(stance))
        self._status.show([*lines, touching(stance)])
        self._scene.server.flush()

    def _show_frame(self, film: Film, tick: int, playing: bool) -> None:
        stance = self._show_robot(film.qpos[tick])
        self._scene.place_handles({})
        self._panel.show_clock(tick * TICK, (len(film.qpos) - 1) * TICK)
        state = "playing" if playing else f"paused at {tick * TICK:.2f} s"
        self._status.show([Line(f"{state}; Stop goes back to the keyframe"), touching(stance)])

    def _show_robot(self, qpos: Array) -> Stance:
        self._scene.show(qpos)
        self._scene.show_stance(stance := self._editing.moves.statics.examine(qpos))
        return stance
