"""The mapper node: answers every depth image with what it changed in the map."""

import math
import time
from collections import deque
from heapq import nsmallest
from typing import Any

import numpy as np
from cv_bridge import CvBridge
from sensor_msgs.msg import CameraInfo, Image, PointCloud2
from std_msgs.msg import Header

from lbf_common.errors import InputError
from lbf_common.node import (
    ERROR,
    NANOSECONDS,
    OK,
    RELIABLE,
    WARN,
    Health,
    LbfNode,
    run_node,
    to_nanoseconds,
)
from lbf_common.timeline import Timeline
from lbf_depth.messages import PINHOLE, from_camera_info
from lbf_description.robot import RATE_HZ
from lbf_interfaces.msg import MapUpdate, PolicyState
from lbf_mapper.mapper import Mapper, Update
from lbf_mapper.messages import between, terrain_cloud, to_message, viewpoint_of

MEMORY = 3 * RATE_HZ  # states, which is the longest that `depth_timeout` may be
MAX_GAP = 30_000_000  # ns between a capture and the state that stands for it
SILENCE = 3.0  # s of wall time without an answer that is worth a warning
UPSET = 0.5  # rad from the attitude that its skill expects


class MapperNode(LbfNode):
    def __init__(self, **node_kwargs: Any) -> None:
        super().__init__("mapper", **node_kwargs)
        self.declare("terrain_period", 1.0, "Seconds between clouds on `terrain`.", (0.1, 60.0))
        self._mapper, self._bridge = Mapper(), CvBridge()
        self._states: deque[tuple[int, PolicyState]] = deque(maxlen=MEMORY)
        self._timeline = Timeline()
        self._waiting: tuple[Image, CameraInfo] | None = None
        self._answer: MapUpdate | None = None
        self._health, self._answered, self._shown_at = Health(), -math.inf, -math.inf
        self._updates = self.create_publisher(MapUpdate, "map_update", RELIABLE)
        self._terrain = self.create_publisher(PointCloud2, "terrain", RELIABLE)
        # While it works on an image, every state is kept for it, but only the newest image.
        self.create_subscription(PolicyState, "policy/state", self._on_state, MEMORY)
        depth = {"depth/image": Image, "depth/camera_info": CameraInfo}
        self.subscribe_paired(depth, self._on_depth, newest=["depth/image"])

    def health(self) -> Health:
        if time.monotonic() - self._answered > SILENCE:
            return Health(WARN, f"waiting for {'policy/state' if self._waiting else 'depth/image'}")
        return self._health

    def _on_state(self, state: PolicyState) -> None:
        self._timeline.advance(_time(state))
        self._states.append((self._timeline.now, state))
        self._answer_if_ready()

    def _on_depth(self, image: Image, info: CameraInfo) -> None:
        self._waiting = (image, info)
        self._answer_if_ready()

    def _answer_if_ready(self) -> None:
        """An image waits for the states to catch up, so the order of arrival does not matter."""
        if not self._waiting or not self._states:
            return
        image, info = self._waiting
        if self._timeline.time_of(_time(image)) > self._timeline.now:
            return
        self._waiting, self._answered = None, time.monotonic()
        header = Header(stamp=image.header.stamp, frame_id="odom")
        if self._answer is None or self._answer.header != header:
            try:
                self._answer = to_message(self._fuse(image, info), header)
            except InputError as error:
                self._answer = MapUpdate(header=header, fault=str(error))
        self._updates.publish(self._answer)
        fault, spent = self._answer.fault, f"{1000 * (time.monotonic() - self._answered):.1f}"
        self._health = Health(ERROR if fault else OK, fault or "running", {"milliseconds": spent})
        self._show(header)

    def _fuse(self, image: Image, info: CameraInfo) -> Update:
        if image.encoding != "32FC1":
            raise InputError(f"depth/image: encoding is {image.encoding!r}; send 32FC1")
        depth = self._bridge.imgmsg_to_cv2(image)
        if np.isnan(depth).all():
            raise InputError("the depth image is unusable")
        camera = from_camera_info(info, PINHOLE)
        if camera.size != depth.shape[::-1] or not camera.projection[0, 0] > 0:
            raise InputError("depth/camera_info does not describe depth/image")
        captured = self._timeline.time_of(_time(image))
        (then, state), *others = nsmallest(2, self._states, lambda s: abs(s[0] - captured))
        if abs(then - captured) > MAX_GAP:
            raise InputError("there is no policy/state from the time of the capture")
        viewpoint = viewpoint_of(state)
        for other_time, other in others:  # a camera need not keep time with the ticks
            if (then - captured) * (other_time - captured) < 0:
                share = (captured - then) / (other_time - then)
                viewpoint = between(viewpoint, viewpoint_of(other), share)
        self._mapper.fallen |= state.tilt_error > UPSET
        # In a one-shot skill or a fall, the limbs may be anywhere in view.
        if state.status == state.RUNNING or not state.pose or state.tilt_error > UPSET:
            return self._mapper.skip(viewpoint)
        return self._mapper.see(depth, camera, viewpoint, self._timeline.seconds(captured))

    def _show(self, header: Header) -> None:
        now, place = self._timeline.now / NANOSECONDS, self._states[-1][1].torso.position
        due = now - self._shown_at >= self.setting("terrain_period")
        if due and self._terrain.get_subscription_count() and math.isfinite(place.x + place.y):
            self._shown_at = now
            layers = self._mapper.map.explored(np.array([place.x, place.y]), margin=0.1)
            self._terrain.publish(terrain_cloud(layers, header))


def _time(message: Any) -> int:
    return to_nanoseconds(message.header.stamp)


def main() -> int:
    return run_node(MapperNode)
