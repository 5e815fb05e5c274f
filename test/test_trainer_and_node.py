"""What was trained is what runs: one recorded episode gives the same actions in both places."""

import copy
import time

import numpy as np
import pytest
from geometry_msgs.msg import Twist
from rclpy.action import ActionClient
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import Imu, JointState

from lbf_bringup.graph import SIMULATION
from lbf_common.node import RELIABLE, to_stamp
from lbf_description.robot import JOINTS, load_robot
from lbf_eval.runner import open_graph
from lbf_interfaces.action import ExecuteSkill
from lbf_interfaces.msg import PolicyState
from lbf_skills.catalogue import load_catalogue
from lbf_skills.policy_file import Policy
from lbf_training.rollout import Rollout, random_fleet
from lbf_training.starts import first_frame

POLICY_ALONE = [entry for entry in SIMULATION if entry.name == "policy"]
TICK = 20_000_000  # ns
AT_REST = 10  # ticks of unchanging readings before the skill begins


def record(name):
    """(sensed, velocity, gaze, targets) for each tick of an episode in the trainer."""
    catalogue, rng, first = load_catalogue(), np.random.default_rng(3), np.array([0])
    policy = Policy(catalogue.policy_path(name), load_robot())
    rollout = Rollout(
        catalogue[name], policy.spec, random_fleet(catalogue[name], 1, rng, fine=False), rng
    )
    rollout.start(first, first_frame(policy.spec, 1, rng))
    rollout.observe()
    # A node knows no truth: it takes over from the joints and the attitude that it reads.
    rollout.controller.start(first, rollout.sensed.joints, rollout.sensed.attitude)
    commands, ticks = rollout.command_sampler, []
    observation = rollout.controller.observe(rollout.sensed, commands.velocity, commands.gaze)
    for _ in range(200):
        rollout.step(policy(observation))
        row = rollout.sensed, commands.velocity[0], commands.gaze[0], rollout.controller.targets[0]
        ticks.append(copy.deepcopy(row))
        observation = rollout.observe()
    return ticks


@pytest.mark.parametrize("name", ["walk", "crawl", "get_down", "get_up"])
def test_the_node_repeats_the_trainers_actions(name):
    episode, shuffled = record(name), np.random.default_rng(0).permutation(len(JOINTS))
    with open_graph({"policy": {"lockstep": False}}, POLICY_ALONE) as graph:
        node, answers, states = graph.nodes["policy"], [], []
        kinds = {"cmd_vel": Twist, "gaze": JointState, "joint_states": JointState, "imu/data": Imu}
        out = {topic: node.create_publisher(kind, topic, RELIABLE) for topic, kind in kinds.items()}
        node.create_subscription(JointState, "joint_commands", answers.append, RELIABLE)
        node.create_subscription(PolicyState, "policy/state", states.append, RELIABLE)
        heard = []  # the node's own subscriptions are older, so they are served before these
        for topic in ("cmd_vel", "gaze"):
            node.create_subscription(kinds[topic], topic, heard.append, RELIABLE)
        client = ActionClient(node, ExecuteSkill, "execute_skill")

        def spin(until):
            deadline = time.monotonic() + 30
            graph.spin_until(lambda: until() or time.monotonic() > deadline)
            assert until()

        def tick(sensed, velocity, gaze):
            count = len(answers) + 1
            twist, imu = Twist(), Imu()
            twist.linear.x, twist.linear.y, twist.angular.z = velocity.tolist()
            turn, rate = imu.orientation, imu.angular_velocity
            turn.x, turn.y, turn.z, turn.w = Rotation.from_matrix(sensed.attitude[0]).as_quat()
            rate.x, rate.y, rate.z = sensed.body_rate[0].tolist()
            imu.header.stamp = to_stamp(count * TICK)
            joints = JointState(
                header=imu.header,
                name=[JOINTS[i] for i in shuffled],
                position=sensed.joints[0, shuffled].tolist(),
                velocity=sensed.joint_speeds[0, shuffled].tolist(),
            )
            out["cmd_vel"].publish(twist)
            out["gaze"].publish(JointState(name=JOINTS[:2], position=gaze.tolist()))
            spin(lambda: len(heard) == 2 * count)
            out["joint_states"].publish(joints)
            out["imu/data"].publish(imu)
            spin(lambda: len(answers) == len(states) == count)
            return np.array(answers[-1].position)

        spin(client.server_is_ready)
        goal = ExecuteSkill.Goal(skill=name, start=to_stamp((AT_REST + 1) * TICK))
        spin(client.send_goal_async(goal).done)
        for _ in range(AT_REST):
            tick(episode[0][0], np.zeros(3), np.zeros(2))
        commanded = np.array([tick(*row[:3]) for row in episode])

    trained = np.array([row[3] for row in episode])
    assert states[-1].skill == name
    assert np.ptp(trained, axis=0).max() > 0.3
    assert commanded == pytest.approx(trained, abs=1e-5)
