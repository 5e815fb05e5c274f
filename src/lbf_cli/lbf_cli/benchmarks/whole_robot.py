"""The robot's own nodes in real time, each in its process, on emulated servos and cameras."""

from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rclpy.action import ActionClient
from std_srvs.srv import SetBool

from lbf_bringup.graph import AUTONOMY, CAMERA, DRIVER, POLICY
from lbf_camera.files import write_cameras
from lbf_cli.benchmarks.processes import PATIENCE, Rig, command_for
from lbf_common.node import RELIABLE
from lbf_interfaces.action import ExecuteSkill
from lbf_interfaces.msg import PolicyState, SkillScores
from lbf_sim.emulated.film import film_floor

LENIENT: dict[str, Any] = {
    "timeout": 2.0,
    "reply_timeout": 1.0,
}  # the emulator shares the nodes' cores
SPARE = 30.0  # s of film for setting off


class WholeRobot:
    """It has got up and set off by the time that it is made, and has floor for `seconds`."""

    def __init__(self, stack: ExitStack, seconds: float) -> None:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        self.rig = rig = Rig(stack)
        write_cameras(folder, film_floor(folder, seconds + SPARE, neck_pitch=0.45))
        devices = folder / "devices"
        rig.run(["-m", "lbf_cli", "emulate", str(devices)])
        rig.expect(
            lambda: (devices / "imu").exists() and (devices / "imu").stat().st_size, "the emulator"
        )
        self.nodes = [rig.start(command_for(DRIVER), emulated=devices, **LENIENT)]
        # The film is a still, so odometry has to go by the legs alone.
        remaps = {POLICY: {"depth/motion": "unheard"}}
        self.nodes += [rig.start(command_for(entry), remaps.get(entry)) for entry in AUTONOMY]
        self._state, self._ticks, self._walked = PolicyState(), 0, 0
        rig.node.create_subscription(PolicyState, "policy/state", self._hear, RELIABLE)
        self._switch_on("enable")
        self._get_up()
        # Only now, since to a lying robot a standing one's view would show a drop.
        self.nodes.append(rig.start(command_for(CAMERA), config=folder))
        frames = list[SkillScores]()
        watch = rig.node.create_subscription(SkillScores, "skill_scores", frames.append, RELIABLE)
        rig.expect(lambda: frames, "the cameras")
        rig.node.destroy_subscription(watch)
        self._switch_on("autonomy")
        rig.expect(lambda: self._walked, "the robot to set off")
        self._ticks = self._walked = 0

    @property
    def walking_share(self) -> float:
        """Of the ticks since it set off. On a busy machine the emulator lags, and it may fall."""
        return self._walked / max(self._ticks, 1)

    def _hear(self, state: PolicyState) -> None:
        self._state, self._ticks = state, self._ticks + 1
        if state.skill == "walk" and not state.still:
            self._walked += 1

    def _get_up(self) -> None:
        rig, client = self.rig, ActionClient(self.rig.node, ExecuteSkill, "execute_skill")
        rig.expect(lambda: client.server_is_ready() and not self._state.held, "the policy node")
        for skill in ("get_up_prone", "get_up"):
            goal = rig.result(client.send_goal_async(ExecuteSkill.Goal(skill=skill, blind=True)))
            if not (result := rig.result(goal.get_result_async()).result).success:
                raise SystemExit(f"lbf: the benchmark's {skill} failed: {result.message}")

    def _switch_on(self, service: str) -> None:
        """Each is refused until the nodes that it needs have been heard."""
        client, refusal = self.rig.node.create_client(SetBool, service), "no answer"
        for _ in range(round(PATIENCE)):
            reply = client.call_async(SetBool.Request(data=True))
            self.rig.until(lambda: False, 1.0)
            if reply.done() and reply.result().success:
                return
            refusal = reply.result().message if reply.done() else refusal
        raise SystemExit(f"lbf: the benchmark's `{service}` was refused: {refusal}")
