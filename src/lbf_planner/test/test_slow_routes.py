"""On a robot, routes are planned beside the ticks, and come when they are ready."""

from concurrent.futures import Future

import pytest
from quick_world import Box, World

from lbf_planner.inputs import Pose2D

PILLAR = Box((0.8, 1.1), (-0.2, 0.2), 0.6)


class Worker:
    """It does nothing until told, as if each job had just begun."""

    def __init__(self):
        self.jobs = []

    def submit(self, work):
        self.jobs.append((future := Future(), work))
        future.set_running_or_notify_cancel()
        return future

    def finish(self):
        while self.jobs:
            future, work = self.jobs.pop(0)
            future.set_result(work())


@pytest.fixture
def worker():
    return Worker()


def test_it_stands_until_its_first_route_and_walks_on_while_the_next_is_planned(worker):
    world = World(goal=(2.0, 1.5, 0.0), worker=worker).run(2)
    assert world.place == (0, 0, 0)
    worker.finish()
    world.run(2)
    assert len(worker.jobs) == 1 and world.decision.velocity[0] > 0.05


def test_a_route_to_a_goal_that_has_been_replaced_is_dropped(worker):
    world = World(goal=(2.0, 0.0, 0.0), worker=worker).run(1)
    world.autonomy.aim(Pose2D(0.0, 1.0, 0.0))
    worker.finish()
    assert not world.run(0.5).planner.journey.navigator.route
    worker.finish()
    assert world.run(0.5).planner.journey.navigator.route.path[-1] == pytest.approx([0, 1], abs=0.1)


def test_routes_that_take_half_a_second_still_lead_round_a_pillar(worker):
    world = World(PILLAR, goal=(1.9, 0.0, 0.0), worker=worker)
    for _ in range(80):
        if world.run(0.5).planner.journey.arrived:
            break
        worker.finish()
    assert world.planner.journey.arrived and world.place.distance(world.autonomy.goal) < 0.25
