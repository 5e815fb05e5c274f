"""The bridge: stands in for the driver and the cameras, and steps only when the graph answers."""

import json
import time
from contextlib import ExitStack
from functools import partial
from typing import Any

from geometry_msgs.msg import PoseStamped
from rclpy.clock import Clock as WallClock
from rclpy.clock import ClockType
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Imu, JointState
from std_msgs.msg import Header, String
from std_srvs.srv import SetBool, Trigger

from lbf_common.errors import InputError
from lbf_common.modes import Mode
from lbf_common.node import (
    ERROR,
    LATCHED,
    OK,
    RELIABLE,
    WARN,
    Health,
    LbfNode,
    run_node,
    to_nanoseconds,
    to_stamp,
)
from lbf_depth.messages import DEPTH_TOPICS, STEREO_TOPICS
from lbf_description.robot import TICK
from lbf_interfaces.msg import PolicyState
from lbf_sim import messages
from lbf_sim.commentary import Commentary
from lbf_sim.lockstep import SKIPPED, TO_FRAME, TO_TICK, Lockstep
from lbf_sim.outputs import Outputs
from lbf_sim.panels import Snapshot
from lbf_sim.report import Report, SkillLog, make_report
from lbf_sim.settings import Settings
from lbf_sim.world import RefusedError, World

WATCH_PERIOD = 0.2  # wall seconds between looks at the graph, and between repeats of tick 1
GOAL_TICKS = 20  # in which a goal is sent again until the planner has it; it sets off after 25
SETTLE_TICKS = 150  # that a run with faults goes on for once the robot is limp: it may yet sag
TRUTH = {
    "sim/pose": (PoseStamped, messages.true_pose),
    "sim/joint_states": (JointState, messages.true_joints),
}
RESULTS = {PolicyState.RUNNING: "running", PolicyState.FAILED: "failed"}  # others: succeeded


class BridgeNode(LbfNode):
    """Sets `report` when the run ends, and then `done`, unless the web page is to stay up."""

    def __init__(self, exit_when_done: bool = False, **node_kwargs: Any) -> None:
        super().__init__("bridge", **node_kwargs)
        self.done = False
        self.report: Report | None = None
        self._exit_when_done, self._created = exit_when_done, time.monotonic()
        self.settings = settings = self.declare_all(Settings)
        settings.check_outputs()
        with ExitStack() as cleanup:
            self.world = World(settings)
            cleanup.callback(self.world.close)
            self._outputs = Outputs(settings, self.world, cleanup)
            self._cleanup = cleanup.pop_all()
        self._log, self._lockstep, self._readings = SkillLog(), Lockstep(), messages.Readings()
        self._frame_messages = messages.FrameMessages()
        self._sent: dict[str, Any] = {}  # by topic: the messages of this tick
        self._truth_wanted: list[str] = []
        self._camera: Any = None
        self._started = self._next_tick_at = 0.0  # wall time
        self._refused, self._refusal = 0, ""
        self.skill = ""  # in control
        self._let_go = False  # the dead man's switch
        self._mode, self._limp_ticks = Mode.ON.value, 0  # the driver's
        self._commentary = Commentary(self, self.world, settings)
        self._connect()

    def _connect(self) -> None:
        topics = {"/clock": Clock}
        self._driver = self.world.devices and self.create_client(SetBool, "enable")
        if self._driver:
            self._autonomy = self.create_client(SetBool, "autonomy")
            self.create_subscription(Header, SKIPPED, partial(self._hear, SKIPPED), RELIABLE)
            self.create_subscription(String, "driver/mode", self._on_mode, LATCHED)
        else:
            topics |= {"imu/data": Imu, "joint_states": JointState}
            self.create_service(SetBool, "enable", self._enable)
            self.create_service(Trigger, "estop", self._estop)
        topics |= {topic: kind for topic, (kind, _) in TRUTH.items()}
        topics |= {"off": {}, "truth": DEPTH_TOPICS}.get(self.settings.cameras, STEREO_TOPICS)
        self._out = {name: self.create_publisher(topics[name], name, RELIABLE) for name in topics}
        self._out["sim/report"] = self.create_publisher(String, "sim/report", LATCHED)
        if self.world.goal is not None:
            self._out["goal_pose"] = self.create_publisher(PoseStamped, "goal_pose", LATCHED)
        answers = TO_TICK + (TO_FRAME if self.world.frames else ())
        for topic, kind in {answer.topic: answer.type for answer in answers}.items():
            self.create_subscription(kind, topic, partial(self._hear, topic), RELIABLE)
        self.create_timer(
            WATCH_PERIOD, self._watch, clock=WallClock(clock_type=ClockType.STEADY_TIME)
        )

    def _watch(self) -> None:
        """Everything that goes by wall time. None of it changes the outcome of a run."""
        if self.report:
            self._linger()
            return
        if self.count_publishers(topic := self.resolve_topic_name("joint_states")) > 1:
            raise InputError(
                f"something else publishes {topic}, perhaps a real robot; stop it, or simulate "
                "in another namespace or ROS_DOMAIN_ID"
            )
        self._truth_wanted = [name for name in TRUTH if self._out[name].get_subscription_count()]
        if not self._started:
            if time.monotonic() - self._created >= self.settings.listen:
                self._started = time.monotonic()
                self._send_tick()
        elif self._lockstep.missing and self._lockstep.waited > self.settings.patience:
            silent = self._lockstep.missing[0]
            self._end(
                f"no answer from the {silent.node} node on {silent.topic} "
                f"for {self.settings.patience:g} s of wall time"
            )
        elif (
            self.world.tick == 1 and self._lockstep.missing
        ):  # a peer may not have found us yet, or its own peers
            self._publish(self._sent)

    def _publish(self, by_topic: dict[str, Any]) -> None:
        for topic, message in by_topic.items():
            self._out[topic].publish(message)

    def _send_tick(self) -> None:
        self._sent = {"/clock": Clock(clock=to_stamp(self.world.clock * messages.TICK_NS))}
        if not self._driver:
            self._readings.fill(self.world)
            self._sent |= {"imu/data": self._readings.imu, "joint_states": self._readings.joints}
        self._sent |= {topic: TRUTH[topic][1](self.world) for topic in self._truth_wanted}
        heard = self._lockstep.latest.get("planner/state")
        taken = heard and heard.has_goal
        if self.world.tick <= GOAL_TICKS and self.world.goal is not None and not taken:
            self._sent["goal_pose"] = messages.goal_pose(self.world.goal)
        self._lockstep.expect(TO_TICK, self.world.clock)
        self._publish(self._sent)

    def _hear(self, topic: str, message: Any) -> None:
        if self.report or not self._lockstep.hear(topic, message):
            return
        world = self.world
        if world.frames and world.frame and topic != SKIPPED:  # with no pose, it would be no use
            frame, world.frame = world.frame, None
            captured = world.faults.clock(frame.tick)
            pair = self._frame_messages(frame, world.frames.calibration, captured)
            self._sent |= pair
            self._camera = None if self.settings.cameras == "truth" else frame.images[0]
            self._lockstep.expect(TO_FRAME, captured)
            self._publish(pair)
            return
        self._take_answers()
        self._limp_ticks = self._limp_ticks + 1 if self._mode == Mode.LIMP else 0
        if world.faults and self._limp_ticks > SETTLE_TICKS:
            world.referee.ending = "after a lasting fault, the driver let the robot down"
        if world.referee.ending:
            self._end()
        elif self._driver and world.tick == 1:  # as a person would, before letting go of it
            request = self._driver.call_async(SetBool.Request(data=True))
            request.add_done_callback(lambda done: self._on_enabled(done.result()))
        elif self._let_go != bool(world.faults.at(world.tick, "dead_man")):  # as the gamepad would
            self._let_go = not self._let_go
            request = self._autonomy.call_async(SetBool.Request(data=not self._let_go))
            request.add_done_callback(lambda _: self._step())
        else:
            self._step()

    def _on_mode(self, mode: String) -> None:
        self._mode = mode.data

    def _on_enabled(self, response: SetBool.Response) -> None:
        if response.success:
            self._step()
        else:
            self._end(f"the driver refused to switch torque on: {response.message}")

    def _step(self) -> None:
        self.world.step()
        if self.settings.realtime or self.settings.view:
            now = time.monotonic()
            self._next_tick_at = max(self._next_tick_at + TICK, now - 5 * TICK)  # no long sprints
            time.sleep(max(0.0, self._next_tick_at - now))
        self._send_tick()

    def _take_answers(self) -> None:
        world, latest = self.world, self._lockstep.latest
        command, policy, planner = (latest[answer.topic] for answer in TO_TICK)
        try:
            world.command(command.name, command.position)
            self._refusal = ""
        except RefusedError as error:
            self._refused, self._refusal = self._refused + 1, f"refused a joint command: {error}"
            self.get_logger().warning(self._refusal, throttle_duration_sec=5.0)
        self.skill = policy.skill
        world.judge(policy.skill, planner.autonomous and self._mode == Mode.ON, planner.halted)
        self._commentary.update()

        goal, result = to_nanoseconds(policy.goal), RESULTS.get(policy.status, "succeeded")
        reason = planner.reason
        if not planner.autonomous:  # the outcome of a person's goal goes to that person alone
            reason = result = "manual"
        if self._log.update(world.time, policy.skill, goal, result, reason):
            self._outputs.switched(self._log.runs[-1])
        if self._outputs.drawing:
            depth = latest.get("depth/image")
            snapshot = Snapshot(
                tick=world.tick,
                qpos=world.qpos,
                referee=world.referee,
                skill=policy.skill,
                note=f"halted: {planner.halted}" if planner.halted else reason,
                scores=dict(zip(planner.skills, planner.scores, strict=False)),
                camera=self._camera,
                depth=messages.IMAGES.imgmsg_to_cv2(depth) if depth else None,
            )
            self._outputs.draw(snapshot)

    def _end(self, fault: str = "") -> None:
        wall_seconds = time.monotonic() - self._started
        self.report = make_report(
            self.world.referee,
            self._log,
            wall_seconds,
            fault,
            self.world.conditions,
            self.settings.cameras,
            self.settings.no_scores,
        )
        self._outputs.conclude(self.report)
        self._commentary.conclude(self.report)
        self._out["sim/report"].publish(String(data=json.dumps(self.report)))

    def _linger(self) -> None:
        self.done = not self.settings.view
        if self.done and self._exit_when_done:
            raise SystemExit(0 if self.world.referee.finished else 1)

    def _enable(self, request: SetBool.Request, response: SetBool.Response) -> SetBool.Response:
        try:
            self.world.enable(request.data)
            response.success, response.message = True, f"torque {'on' if request.data else 'off'}"
        except RefusedError as error:
            response.success, response.message = False, str(error)
        return response

    def _estop(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self.world.estop()
        response.success, response.message = True, "torque off until the simulation starts again"
        self._outputs.say(f"{self.world.time:7.2f} s  emergency stop")
        return response

    def health(self) -> Health:
        world, lockstep = self.world, self._lockstep
        values = {"time": world.time, "falls": world.referee.falls, "refused": self._refused}
        if self.report:
            return Health(ERROR if self.report["fault"] else OK, self.report["ending"], values)
        if world.stopped:
            return Health(ERROR, "emergency stop", values)
        if lockstep.missing and lockstep.waited > 1.0:
            return Health(WARN, f"waiting for {lockstep.missing[0].topic}", values)
        if self._refusal or not world.enabled:
            return Health(WARN, self._refusal or "torque off", values)
        return Health(OK, "running", values)

    def wind_down(self) -> bool:
        if self._started and not self.report:
            self._end("interrupted")
        return True

    def destroy_node(self) -> None:
        with self._cleanup:
            self.wind_down()
        super().destroy_node()


def main() -> int:
    return run_node(partial(BridgeNode, exit_when_done=True))
