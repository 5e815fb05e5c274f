"""Single nodes, fed faster or less evenly than lockstep ever does."""

import numpy as np
import pytest
from cv_bridge import CvBridge
from sensor_msgs.msg import CameraInfo, Image, Imu, JointState
from std_msgs.msg import Header

from lbf_bringup.graph import GAMEPAD, POLICY, SIGHT
from lbf_common.node import OK, RELIABLE, WARN, to_stamp
from lbf_common.timeline import PERIOD
from lbf_description.robot import JOINTS, load_robot
from lbf_eval.runner import open_graph
from lbf_interfaces.msg import MapUpdate, PolicyState
from lbf_mapper.mapper import Mapper
from lbf_planner.inputs import Decision
from lbf_planner.skill_client import PATIENCE_TICKS, SkillClient
from lbf_policy.room import NEEDED, RoomAhead

PROJECTION = [10.0, 0.0, 8.0, 0.0, 0.0, 10.0, 6.0, 0.0, 0.0, 0.0, 1.0, 0.0]


def deliver(graph):
    while graph._deliver_messages():
        pass


def test_a_mapper_that_was_busy_takes_the_newest_image_from_where_it_was_captured(monkeypatch):
    viewpoints, updates = [], []

    def see(mapper, depth, camera, viewpoint, time):
        viewpoints.append(viewpoint)
        return mapper.skip(viewpoint)

    monkeypatch.setattr(Mapper, "see", see)
    with open_graph({}, SIGHT[-1:]) as graph:
        node = graph.nodes["mapper"]
        kinds = {"policy/state": PolicyState, "depth/image": Image, "depth/camera_info": CameraInfo}
        states, images, infos = (node.create_publisher(k, t, 100) for t, k in kinds.items())
        node.create_subscription(MapUpdate, "map_update", updates.append, RELIABLE)
        image = CvBridge().cv2_to_imgmsg(np.ones((12, 16), np.float32), "32FC1")
        info = CameraInfo(width=16, height=12, distortion_model="plumb_bob", p=PROJECTION)
        for tick in range(1, 61):  # 1.2 s, with images that are 0.4 s late
            state = PolicyState(header=Header(stamp=to_stamp(tick * PERIOD)), pose="standing")
            state.torso.position.x, state.neck[0] = tick / 100, tick / 50
            turn = state.torso.orientation
            turn.z, turn.w = np.sin(tick / 100), np.cos(tick / 100)
            states.publish(state)
            if tick > 20 and tick % 2 == 0:
                image.header = info.header = Header(stamp=to_stamp((tick - 20.25) * PERIOD))
                infos.publish(info)
                images.publish(image)
        deliver(graph)
    assert [(update.header.stamp, update.fault) for update in updates] == [(image.header.stamp, "")]
    (seen,) = viewpoints
    heading = np.arctan2(seen.attitude[1, 0], seen.attitude[0, 0])
    assert (seen.position[0], seen.neck[0], heading) == pytest.approx((0.3975, 0.795, 0.795))


def test_the_policy_warns_of_readings_at_another_rate():
    with open_graph({"policy": {"lockstep": False}}, [POLICY]) as graph:
        node, stamp = graph.nodes["policy"], 0
        joints = node.create_publisher(JointState, "joint_states", RELIABLE)
        imu = node.create_publisher(Imu, "imu/data", RELIABLE)
        still = {"name": JOINTS, "position": load_robot().home.tolist(), "velocity": [0.0] * 30}
        for intervals, level in (([14, 26, 20, 60], OK), ([10] * 6, WARN)):
            for milliseconds in intervals:
                header = Header(stamp=to_stamp(stamp := stamp + milliseconds * 1_000_000))
                joints.publish(JointState(header=header, **still))
                imu.publish(Imu(header=header))
                deliver(graph)
            assert node.health().level == level
        assert "10.0 ms apart; the skills need 20 ms" in node.health().message


def test_the_floor_that_one_frame_showed_is_used_up_as_the_robot_walks():
    room, ahead = RoomAhead(), []
    for frame, x in ((1, 0.0), (1, 0.1), (1, 0.3), (2, 0.3)):
        room.hear(frame, NEEDED + 0.2)
        ahead.append(room.update(np.array([x, 0.0, 0.3]), np.eye(3), None))
    assert ahead == [True, True, False, True]


def test_a_request_is_not_given_up_on_because_the_planner_itself_was_slow():
    with open_graph({}, [GAMEPAD]) as graph:
        client = SkillClient(graph.nodes[GAMEPAD.name])
        client.send(Decision(start="get_up"), to_stamp(0))
        late = PolicyState(header=Header(stamp=to_stamp(200 * PERIOD)))
        outcomes = [client.outcome(late) for _ in range(PATIENCE_TICKS)]
    assert (outcomes[0], outcomes[-1]) == ("running", "failed")
