"""The least that a node can do: send back what it gets."""

import rclpy
from sensor_msgs.msg import JointState

if __name__ == "__main__":
    rclpy.init()
    node = rclpy.create_node("echo")
    node.create_subscription(
        JointState,
        "joint_states",
        node.create_publisher(JointState, "joint_commands", 10).publish,
        10,
    )
    rclpy.spin(node)
