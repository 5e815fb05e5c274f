"""The driver node: joint states and the IMU out at 50 Hz, joint commands in."""

from array import array
from contextlib import ExitStack
from itertools import compress
from typing import Any

import numpy as np
from rclpy.clock import Clock as WallClock
from rclpy.clock import ClockType
from rosgraph_msgs.msg import Clock
from scipy.spatial.transform import Rotation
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
from lbf_description.robot import JOINTS, TICK, load_robot
from lbf_driver.devices import check_latency, open_imu, open_servos
from lbf_driver.driver import Driver, Reading
from lbf_driver.lowering import Posture
from lbf_driver.settings import Devices
from lbf_driver.zeros import read_zeros
from lbf_interfaces.msg import JointForecast, PolicyState

RIVAL_CHECK_TICKS = 10


class DriverNode(LbfNode):
    def __init__(self, **node_kwargs: Any) -> None:
        super().__init__("driver", **node_kwargs)
        devices = self.declare_all(Devices)
        about = "Tick on /clock; only for an emulated robot."
        self._lockstep = self.declare("lockstep", False, about, read_only=True)
        if self._lockstep and not devices.emulated:
            raise InputError("driver: lockstep needs `emulated`; a real robot keeps its own time")
        self._now = self._ticks = 0  # ns; a count

        with ExitStack() as cleanup:
            check_latency(devices)
            servos = open_servos(devices)
            cleanup.callback(servos.buses.close)
            zeros = read_zeros(devices.folder)
            self._imu = open_imu(devices, (lambda: self._ticks * TICK) if self._lockstep else None)
            cleanup.callback(self._imu.close)
            if not self._lockstep:
                self._imu.read()
            self.driver = Driver(
                load_robot(devices.robot), servos, self._imu, zeros, devices.timeout
            )
            servos.buses.timeout = devices.reply_timeout
            self._cleanup = cleanup.pop_all()
        self._connect()

    def _connect(self) -> None:
        self._joints_message = JointState()
        self._imu_message = Imu(header=Header(frame_id="imu_link"))
        self._imu_message.linear_acceleration_covariance[0] = -1.0  # not measured
        self._joints_out = self.create_publisher(JointState, "joint_states", RELIABLE)
        self._imu_out = self.create_publisher(Imu, "imu/data", RELIABLE)
        self._skipped = self.create_publisher(Header, "driver/skipped", RELIABLE)
        self._modes = self.create_publisher(String, "driver/mode", LATCHED)
        self._announced: Mode | None = None
        self.create_subscription(JointState, "joint_commands", self._on_command, RELIABLE)
        self.create_subscription(JointForecast, "joint_forecast", self._on_forecast, RELIABLE)
        self.create_subscription(PolicyState, "policy/state", self._on_policy, RELIABLE)
        self.create_service(SetBool, "enable", self._on_enable)
        self.create_service(Trigger, "estop", self._on_estop)
        if self._lockstep:
            self.create_subscription(Clock, "/clock", self._on_clock, RELIABLE)
        else:
            self.create_timer(
                TICK, self._on_timer, clock=WallClock(clock_type=ClockType.STEADY_TIME)
            )
        self._announce()

    def health(self) -> Health:
        driver, servos = self.driver, self.driver.servos
        values = {
            "mode": driver.mode.value,
            "hottest, °C": np.fmax.reduce(servos.celsius),
            "hottest servo": servos.named([int(np.nan_to_num(servos.celsius).argmax())]),
            "lowest, V": np.fmin.reduce(servos.volts),
            "bus errors": servos.buses.errors,
            "commands limited": driver.limited,
            **driver.passing.counts,
        }
        silent = servos.silent() and f"no answer from {servos.named(servos.silent())}"
        if problem := driver.fault or driver.blind or silent:
            return Health(ERROR, problem, values)
        return (
            Health(OK, "running", values)
            if driver.mode is Mode.ON
            else Health(WARN, "torque off", values)
        )

    def wind_down(self) -> bool:
        self.driver.stop("the driver is shutting down")
        return self.driver.mode is Mode.LIMP

    def destroy_node(self) -> None:
        self._cleanup.close()
        super().destroy_node()

    def _on_clock(self, clock: Clock) -> None:
        self._now = to_nanoseconds(clock.clock)
        self._tick()

    def _on_timer(self) -> None:
        self._now = self.get_clock().now().nanoseconds
        self._tick()

    def _tick(self) -> None:
        self._ticks += 1
        if self._lockstep:
            self._imu.poll()
        if self._ticks % RIVAL_CHECK_TICKS == 0 and (rival := self._rival()):
            self.driver.fail(rival)
        reading = self.driver.tick(self._now)
        self._announce()
        if reading:
            self._publish(reading)
        else:
            self._skipped.publish(Header(stamp=to_stamp(self._now)))

    def _publish(self, reading: Reading) -> None:
        joints, imu = self._joints_message, self._imu_message
        joints.header.stamp = imu.header.stamp = to_stamp(self._now)
        joints.name = list(compress(JOINTS, reading.fresh))
        joints.position = array("d", reading.joints[reading.fresh])
        joints.velocity = array("d", reading.speeds[reading.fresh])
        turn, rate = imu.orientation, imu.angular_velocity
        turn.x, turn.y, turn.z, turn.w = (
            Rotation.from_matrix(reading.imu.attitude).as_quat().tolist()
        )
        rate.x, rate.y, rate.z = reading.imu.rate.tolist()
        self._imu_out.publish(imu)
        self._joints_out.publish(joints)

    def _announce(self) -> None:
        driver = self.driver
        if driver.mode is not self._announced:
            self._announced = driver.mode
            self._modes.publish(String(data=driver.mode.value))
            if driver.fault or driver.blind:
                self.publish_health()  # at once, so that a recording has the cause
            if not self._lockstep or driver.fault:
                self.get_logger().info(": ".join(filter(None, [driver.mode.value, driver.fault])))

    def _rival(self) -> str:
        for topic in map(self.resolve_topic_name, ("joint_commands", "joint_states")):
            if self.count_publishers(topic) > 1:
                return f"two nodes publish {topic}; stop the one that does not belong"
        return ""

    def _on_command(self, command: JointState) -> None:
        self.driver.command(to_nanoseconds(command.header.stamp), command.name, command.position)

    def _on_forecast(self, forecast: JointForecast) -> None:
        self.driver.forecast(to_nanoseconds(forecast.header.stamp), forecast.positions)

    def _on_policy(self, state: PolicyState) -> None:
        running = state.status == state.RUNNING  # never so for a gait that is in control
        posture = Posture(
            state.still and not running,
            state.room_ahead,
            state.stepping,
            one_shot=running and not state.stepping,
        )
        self.driver.report(posture)

    def _on_enable(self, request: SetBool.Request, response: SetBool.Response) -> Any:
        try:
            if not request.data:
                self.driver.stop("it was asked to switch off")
            elif rival := self._rival():
                raise InputError(rival)
            else:
                self.driver.enable()
            response.success, response.message = True, self.driver.mode.value
        except InputError as error:
            response.success, response.message = False, str(error)
        self._announce()
        return response

    def _on_estop(self, _: Trigger.Request, response: Trigger.Response) -> Any:
        self.driver.estop()
        self._announce()
        response.success, response.message = True, "torque off until the driver starts again"
        return response


def main() -> int:
    return run_node(DriverNode)
