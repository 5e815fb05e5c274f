"""The viewer node: serves the page for a simulation or a robot, and publishes its goals."""

from typing import Any

from geometry_msgs.msg import PoseStamped
from std_msgs.msg import Header

from lbf_common.arrays import Array
from lbf_common.node import LATCHED, RELIABLE, Health, run_node, to_stamp
from lbf_common.web import FIRST_PORT
from lbf_operator.listening import ListeningNode
from lbf_operator.thinning import PERIODS, Thinner
from lbf_viewer.page import Page
from lbf_viewer.run import Run

MEMORY = 600.0  # s of the run that can be scrubbed back to


class ViewerNode(ListeningNode):
    def __init__(self, **node_kwargs: Any) -> None:
        super().__init__("viewer", **node_kwargs)
        about = "Of the page, or the next that is free; 0: any."
        port = self.declare("port", FIRST_PORT, about, (0, 65535), read_only=True)
        self.run = Run(f"toddlerbot {self.robot.variant}")
        self._thinner = Thinner(self.run.add)
        self._goals = self.create_publisher(PoseStamped, "goal_pose", LATCHED)
        self._finish = self.simulated and self.create_publisher(PoseStamped, "sim/goal", RELIABLE)
        self.listen(PERIODS)
        self.page = Page(self.run, self._send_goal, port)
        print(f"Watch at {self.page.server.url}", flush=True)

    def hear(self, topic: str, time: int, data: bytes) -> None:
        if self.concluded:
            self._thinner.flush()
        self._thinner.add(topic, time, data)
        if self.run.end > self.run.start + 1.1 * MEMORY:
            self.run.forget(round(self.run.end - MEMORY))

    def health(self) -> Health:
        return Health(values={"page": self.page.server.url, "browsers": len(self.page.views)})

    def destroy_node(self) -> None:
        self.page.close()
        super().destroy_node()

    def _send_goal(self, in_world: Array, in_odom: Array) -> None:
        """The robot is told in odom, and a simulation's referee in the world."""
        stamp = to_stamp(self.timeline.stamp or self.get_clock().now().nanoseconds)
        for publisher, frame, xy in (
            (self._goals, "odom", in_odom),
            (self._finish, "world", in_world),
        ):
            if publisher:
                goal = PoseStamped(header=Header(stamp=stamp, frame_id=frame))
                goal.pose.position.x, goal.pose.position.y = xy.tolist()
                publisher.publish(goal)


def main() -> int:
    return run_node(ViewerNode)
