"""How long a course would take by the planner's route, were its map whole and true."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lbf_common.arrays import Array
from lbf_eval.workers import Job
from lbf_mapper.height_map import CELL, Layers, cell_of
from lbf_planner.inputs import Pose2D
from lbf_planner.links import Links
from lbf_planner.repertoire import Repertoire
from lbf_planner.route import Wish, plan_route
from lbf_planner.survey import HEIGHT_ERROR, Survey
from lbf_sim.settings import Settings
from lbf_sim.terrain import Box, Ground, floor_level, terrain_boxes
from lbf_sim.world import World
from lbf_skills.catalogue import load_catalogue
from lbf_skills.sensed import turn

DETOUR, MARGIN = 4.0, 1.0  # m that the map reaches beyond the start and goal; and beyond all things
CLOSE = 0.3  # m from which every cell counts as seen
SPACING = 30  # cells between the places from which crossings are looked for
STRIDE = 5  # of a route's points to a straight piece, so that the grid's corners add nothing


def best_seconds(job: Job) -> float | None:
    """Walking at cruising speed, plus each crossing. None with no goal, or no route to it."""
    settings = Settings(**job, cameras="off")
    world, can = World(settings), Repertoire(load_catalogue(settings.skills))
    if not (goal := world.referee.goal):
        return None
    ends = np.array([world.qpos[:2], goal.at])
    layers, ground = true_map_of(world, can, DETOUR)
    survey, links = Survey(layers, ground, 0.0, can), Links(can)
    find_every_link(survey, links)
    route = plan_route(survey, links.all, can.walk, Pose2D.at(ends[0]), Wish(ends[1], goal.radius))
    if not route:
        return None
    # Not the route's own `seconds`, which hold penalties. The run ends at the goal's rim.
    last = route.legs[-1]
    legs = [*route.legs[:-1], last[: np.argmax(np.hypot(*(last - ends[1]).T) <= goal.radius) + 1]]
    pieces = [np.diff([*leg[::STRIDE], leg[-1]], axis=0) for leg in legs]
    walking = np.hypot(*np.vstack(pieces).T).sum() / can.walk.gait.cruise
    return round(float(walking + sum(link.crossing.seconds for link in route.links)), 2)


def find_every_link(survey: Survey, links: Links) -> None:
    """As if the robot had been everywhere."""
    for cell in np.argwhere(np.ones_like(survey.known[::SPACING, ::SPACING])):
        links.update(survey, Pose2D.at(survey.points(SPACING * cell)), 0.0)


def true_map_of(world: World, can: Repertoire, reach: float) -> tuple[Layers, float]:
    """To `reach` beyond the start and goal at most. Also the height of the ground at the start."""
    assert world.referee.goal
    ends = np.array([world.qpos[:2], world.referee.goal.at])
    things = np.vstack([ends, *(obstacle.corners() for obstacle in world.obstacles)])
    low = np.maximum(ends.min(axis=0) - reach, things.min(axis=0) - MARGIN)
    high = np.minimum(ends.max(axis=0) + reach, things.max(axis=0) + MARGIN)
    layers = true_map(terrain_boxes(world.obstacles), low, high, can.lowest - HEIGHT_ERROR)
    return layers, float(layers.floor[tuple(cell_of(ends[0]) - layers.corner)])


def true_map(boxes: Sequence[Box], low: Array, high: Array, least_gap: float) -> Layers:
    """A solid with less than `least_gap` under it counts as floor, as a pallet's deck does."""
    corner = cell_of(low)
    shape = (cell_of(high) - corner + 1) // 2 * 2
    points = (np.moveaxis(np.indices(shape), 0, -1) + corner + 0.5) * CELL
    floor = np.full(shape, floor_level(boxes), np.float32)
    ceiling = np.full_like(floor, np.inf)
    for box in sorted(boxes, key=lambda box: box.centre[2] - box.half_size[2]):
        x, y, z = box.half_size
        half = max(x, 0.75 * CELL), max(y, 0.75 * CELL)  # or a thin one might slip between cells
        reach = np.abs(turn(np.diag(half), box.yaw)).sum(axis=0) + CELL
        (i, j), (k, m) = (cell_of(np.add(box.centre[:2], [-reach, reach])) - corner).clip(0)
        under, over, bottom = floor[i:k, j:m], ceiling[i:k, j:m], box.centre[2] - z
        solid = Ground([[replace(box, half_size=(*half, z))]])
        tops = solid.tops(points[i:k, j:m].reshape(1, -1, 2)).reshape(under.shape)
        rests = bottom - under < least_gap
        np.maximum(under, tops, out=under, where=rests)
        np.minimum(over, bottom, out=over, where=~rests & np.isfinite(tops))
    face, seen = np.ones_like(floor), np.zeros_like(floor)
    return Layers(corner, floor, ceiling, face, np.full_like(floor, CLOSE), seen)
