"""A new route, on a map that holds all of a room or as much as the planner keeps."""

import time
from argparse import Namespace
from functools import partial
from statistics import median

import numpy as np
from scipy.sparse import diags_array
from scipy.sparse.csgraph import dijkstra

from lbf_cli.benchmarks import Figure, figure
from lbf_common.errors import InputError
from lbf_eval.best_route import find_every_link, true_map_of
from lbf_mapper.height_map import CELL, Columns
from lbf_mapper.mapper import Update
from lbf_planner.inputs import Frame, Pose2D, Settings
from lbf_planner.navigator import PERIOD, Navigator
from lbf_planner.repertoire import Repertoire
from lbf_planner.route import STEPS, STRIDE
from lbf_planner.surroundings import Surroundings
from lbf_sim import settings as sim
from lbf_sim.world import World
from lbf_skills.catalogue import load_catalogue

ROUTES = 15
AHEAD = 5  # of a route's points that the robot walks before the next: about 0.2 m
NOISE = 0.001  # m in each cell's height. A perfect floor would spare the filters some work


def measure(args: Namespace) -> Figure:
    """Processor time to judge the map, find crossings and search, as the robot walks its route."""
    course = args.course or "room"
    world, can = World(sim.Settings(course=course, cameras="off")), Repertoire(load_catalogue())
    if not (goal := world.referee.goal):
        raise InputError(f"route_time needs a course with a goal, and {course} has none")
    place, surroundings = Pose2D.at(world.qpos[:2]), Surroundings(can, Settings())
    surroundings.map.follow(place.xy)
    surroundings.see(Frame(0.0, {}, _all_seen(world, can), 0.0, 0.0))
    navigator = Navigator(can, Settings(), surroundings, place)
    navigator.aim(Pose2D(*goal.at, 0.0))
    surroundings.survey_all(place, 0.0, partial(find_every_link, links=navigator.links))
    times, alone = [], []
    for number in range(ROUTES):
        began = time.process_time()
        navigator.update(place, number * PERIOD, barred=False)
        times.append(time.process_time() - began)
        if not (navigator.route and navigator.survey):
            raise InputError(f"{course}: {navigator.why_no_route(place)}")
        leg, shape = navigator.route.legs[0], navigator.survey.known.shape
        place = Pose2D.at(leg[: AHEAD + 1][-1])
        alone.append(_bare_search(*(side // STRIDE for side in shape)))
    area = np.prod(shape) * CELL**2
    return figure(
        1000 * median(times), "ms", 1000 * median(alone), worst=1000 * max(times), square_m=area
    )


def _all_seen(world: World, can: Repertoire) -> Update:
    layers, ground = true_map_of(world, can, reach=np.inf)
    x, y = np.indices(layers.floor.shape).reshape(2, -1) + layers.corner[:, None]
    floor = layers.floor.ravel() + np.random.default_rng(0).normal(0, NOISE, len(x))
    others = (layer.ravel() for layer in (layers.ceiling, layers.face, layers.range))
    return Update(Columns(x, y, floor, *others), ground)


def _bare_search(rows: int, columns: int) -> float:
    """Seconds for scipy to search an open grid whose graph is ready."""
    size = rows * columns
    grid = diags_array(np.hypot(*STEPS.T), offsets=STEPS @ [columns, 1], shape=(size, size)).tocsr()
    began = time.process_time()
    dijkstra(grid, indices=size // 2, return_predecessors=True)
    return time.process_time() - began
