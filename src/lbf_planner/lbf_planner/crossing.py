"""The quickest run of skills along one line, chosen by what each skill's data says it takes."""

import heapq
import math
from collections.abc import Collection, Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from lbf_common.arrays import Array
from lbf_mapper.height_map import CELL
from lbf_planner.profile import PLAIN_STEP, Edge, Profile
from lbf_planner.repertoire import UPRIGHT, Locomotion, Move, Repertoire, goes_onwards
from lbf_planner.survey import HEIGHT_ERROR
from lbf_skills.skill import Entry

MARGIN = 0.04  # m before and behind a motion's own reach, for strides and for where it stops
SQUEEZE = 0.06  # m by which a gap looks narrower than it is, on each side
SUPPORT = 0.12  # m to each side, that hands and feet need
EDGE_BLUR = 0.07  # m on each side of an edge, which count as uneven
SIZE_ERROR = 0.005, 0.02  # m, in an obstacle's height and length
HEIGHT_EASE = 0.006  # m at most that slack adds to that, or it would go down a drop of 0.2 m
FAR = 10.0  # m; the length of what has no end in sight
SLIGHT = 0.013  # m; an edge this low upsets no change of pose
SLOPING = 0.018  # m over its length, at which getting up falls over
TREAD = 0.25  # m of level ground, for the robot to step onto and walk on from
RUN_UP = 0.3  # m before an entry window, from which the robot walks straight into it
# Costs, in seconds.
CHANGE, LINING_UP = 1.0, 2.0  # to stop and begin another skill; and to do so in an entry window
OUT_OF_RANGE = 15.0  # for an obstacle that fits only if it was mismeasured
FAILURE = 60.0  # for a skill that fails
# For each row of a step above this share of what a gait takes. Stereo rounds an edge off, so a
# skill that takes a higher one is safer there.
AT_THE_LIMIT, NEARLY = 5.0, 0.9
BACKWARDS = 3.0  # times as much as forwards
PREMATURE, ROOM_TO_WALK = 25.0, 0.65  # to stand up within so many m of the next edge
DROP_IN_SIGHT = 0.9  # m, likewise, of a drop that it would have to get down again for
RETREAT = 60.0  # to stand up without having got past


class Step(NamedTuple):
    skill: str
    at: float  # m along the line, where it begins
    move: Move | None = None  # None for a gait
    edge: Edge | None = None


class Crossing(NamedTuple):
    """It ends with the robot standing."""

    steps: tuple[Step, ...]  # the first is the gait that it sets off in
    end: float  # m along the line
    seconds: float

    @property
    def skills(self) -> list[str]:
        return [name for s in self.steps for name in (s.move.skills if s.move else [s.skill])]


class Options:
    """Where on a profile each skill may be used. `slack`, in metres, eases every limit."""

    def __init__(self, profile: Profile, can: Repertoire, slack: float = 0.0) -> None:
        self.profile, self._can, self._slack = profile, can, slack
        self._ease = 2 * slack  # m along the line; an edge is marked that much wider than it is
        self._level = (~profile.uneven | (profile.step < SLIGHT)) & (profile.brink > SUPPORT)
        self.fits, self.forwards, self.backwards = {}, {}, {}
        for name, gait in can.gaits.items():
            rows, back, front = self._takes(gait), gait.sweep.back, gait.sweep.front
            margin = MARGIN - self._ease
            self.fits[name] = _throughout(rows, back - margin, front + margin)
            self.forwards[name] = _throughout(rows, front / 2, front + MARGIN)
            reverses = gait.gait.speeds.forward[0] < 0
            self.backwards[name] = _throughout(rows & reverses, back - MARGIN, back / 2)

    def _takes(self, gait: Locomotion) -> Array:
        profile, ground, slack = self.profile, gait.ground, self._slack
        rows, rough = ~profile.uneven, ground.edge > 2 * self._can.walk.ground.edge
        if gait.pose != UPRIGHT:  # on four limbs, a ripple that does not span the track is nothing
            rows |= profile.step < SLIGHT / 2
        if rough:
            rows |= profile.step < ground.edge + HEIGHT_ERROR / 2 + min(slack, SLIGHT)
            steepest = math.tan(math.radians(ground.slope_deg + 6))
            steep = np.abs(np.gradient(profile.height, CELL)) > steepest
            rows &= ~np.array(_throughout(steep, -0.1, 0.1))
        headroom = profile.headroom(gait.sweep.half_width - SQUEEZE, hopeful=rough)
        # The lowest gait is given the benefit of the doubt; the others leave that to it.
        doubt = HEIGHT_ERROR + slack if ground.clearance == self._can.lowest else slack / 2
        wide = np.minimum(profile.wall, profile.brink) > ground.width / 2 - SQUEEZE - slack
        return np.asarray(rows & wide & (headroom > ground.clearance - doubt))

    def _roomy(self, move: Move) -> Array:
        sweep, profile = move.sweep, self.profile
        low = min((gait.ground.clearance for gait in self._can.gaits_of(move.end)), default=0.0)
        rows = profile.headroom(sweep.half_width - SQUEEZE) > max(
            low, sweep.height - max(0, sweep.rise)
        )
        return np.asarray(rows & (profile.wall > sweep.half_width - SQUEEZE / 2 - self._slack))

    def changes(self, move: Move) -> list[bool]:
        """The rows at which a change of pose may begin."""
        profile, sweep = self.profile, move.sweep
        first, last = sweep.back, sweep.front + MARGIN
        heels = MARGIN * (move.end == UPRIGHT)  # it rocks back as it rises
        level = _throughout(self._level, first - heels + self._ease, last - self._ease)
        rows = np.logical_and(level, _throughout(self._roomy(move), first, last))
        behind, ahead = (
            np.interp(profile.along + x, profile.along, profile.height)
            for x in (sweep.back, sweep.front)
        )
        sloping = np.abs(ahead - behind) > SLOPING + self._slack / 3
        return list((rows & ~sloping).tolist())

    def climbs(self, move: Move) -> Iterator[tuple[Step, float]]:
        """Each place at which a skill fits an edge, and its cost in seconds."""
        entry, edges = move.entry, self.profile.edges
        assert entry
        for earlier, edge in zip([-math.inf, *(e.at for e in edges)], edges, strict=False):
            if (edge.rise > 0) != (entry.edge == "near"):
                continue
            if edge.rise < 0:  # its length is that of the top behind it
                edge = edge._replace(length=edge.at - earlier)
            at = edge.at - sum(entry.distance) / 2
            over = edge.rise > 0 and move.sweep.rise < edge.rise / 4
            misfit = self._misfit(entry, edge, at + move.sweep.lands[0] - edge.at if over else FAR)
            if misfit <= 1:
                sized = self._can.sized(move, abs(edge.rise), edge.length)
                if self._lands(sized, edge, at, over):
                    cost = (
                        move.sweep.seconds
                        + LINING_UP
                        + OUT_OF_RANGE * (misfit > 0) * (1 + misfit) / 2
                    )
                    cost += FAILURE * (1 - move.reliability)
                    yield Step(move.skills[0], at, sized, edge), cost

    def _misfit(self, entry: Entry, edge: Edge, longest: float) -> float:
        """How far the edge is outside the skill's range, as a share of what may be mismeasured."""
        (low, high), (short, long) = entry.height or (0.0, FAR), entry.length or (0.0, longest)
        height, length = abs(edge.rise), min(edge.length, FAR)
        eased = min(self._slack / 2, HEIGHT_EASE)
        return max(
            max(low - height, height - high) / (min(SIZE_ERROR[0], high / 10) + eased),
            max(short - length, length - long) / (SIZE_ERROR[1] + self._slack / 2),
        )

    def _lands(self, move: Move, edge: Edge, at: float, over: bool) -> bool:
        """Whether the ground is level before the edge and after it, with room for the motion."""
        profile, sweep = self.profile, move.sweep
        beyond = edge.at + EDGE_BLUR + (min(edge.length, FAR) if over else 0)
        before = profile.rows(at + sweep.back / 2, edge.at - EDGE_BLUR)
        landing = profile.rows(beyond, max(beyond, at + sweep.front - EDGE_BLUR))
        if move.end == UPRIGHT and not over:  # or a ramp or a stair could pass for one low step
            tread = profile.height[profile.rows(beyond, beyond + TREAD)]
            if np.ptp(tread) > abs(edge.rise) / 2 + self._slack / 2:
                return False
        change = profile.height[landing.start] - profile.height[profile.row(edge.at - EDGE_BLUR)]
        roomy = self._roomy(move)[profile.rows(at + sweep.back, at + sweep.front)].all()
        returns = not over or abs(change) < min(2 * HEIGHT_ERROR, edge.rise / 2)
        highest = profile.height[profile.rows(at + sweep.back, at + sweep.front - EDGE_BLUR)].max()
        roomy &= highest < profile.height[landing.start] - change + max(0, edge.rise) + PLAIN_STEP
        return bool(returns and roomy and self._flat(before) and self._flat(landing))

    def _flat(self, rows: slice) -> bool:
        heights = self.profile.height[rows]
        brink = self.profile.brink[rows].min(initial=1) < SUPPORT
        return not len(heights) or (
            np.ptp(heights) < HEIGHT_ERROR + 0.005 + self._slack and not brink
        )


def lands_below(profile: Profile, ground: float, move: Move) -> bool:
    """Whether a skill that begins here on top of something finds the floor where it needs it."""
    if not (entry := move.entry) or entry.edge != "far" or not entry.height:
        return False
    rows = profile.rows(entry.distance[1] + 2 * EDGE_BLUR, move.sweep.front)
    drops, (low, high) = ground - profile.height[rows], entry.height
    error = min(2 * HEIGHT_ERROR, low / 2)
    within = (drops > low - error) & (drops < high + error)
    return bool(len(drops) and within.all() and (profile.wall[rows] > SUPPORT).all())


def _throughout(rows: Array, first: float, last: float) -> list[bool]:
    """For each row, whether all from `first` to `last` m ahead of it are set."""
    misses, index = np.concatenate([[0], np.cumsum(~rows)]), np.arange(len(rows))
    low = (index + round(first / CELL)).clip(0, len(rows))
    high = (index + round(last / CELL) + 1).clip(0, len(rows))
    return list((misses[high] == misses[low]).tolist())


class Task(NamedTuple):
    start: float  # m along the line
    gaits: Collection[str]  # that the robot may set off in
    past: float = 0.0  # m along the line that it is to get beyond
    limit: float = math.inf  # m that it may not go beyond
    goal: float = math.inf  # m along the line at which it is meant to stand, if it is
    stay_down: float = -math.inf  # m along the line, before which it is not to stand up
    retreat: bool = False  # it may give up, and stand before `past`
    shunned: Collection[str] = ()  # skills


def plan_crossing(options: Options, can: Repertoire, task: Task) -> Crossing | None:
    """Dijkstra's search over the rows of the profile and the gaits."""
    profile, order = options.profile, count()
    along, last = profile.along.tolist(), profile.row(task.limit - can.walk.sweep.front)
    moves = [m for m in can.moves if goes_onwards(m) and m.skills[0] not in task.shunned]
    changes = [(move, options.changes(move)) for move in moves if not move.entry]
    climbs = [found for move in moves if move.entry for found in options.climbs(move)]
    # A one-shot skill is made to begin in the stance of its pose's usual gait. Getting up, which
    # ends every crossing on all fours, has learnt them all.
    usual = {move.start: next(iter(can.gaits_of(move.start)), None) for move in moves}
    origin, done = profile.row(task.start), set()
    steps_at = profile.step.tolist()
    # Each is: cost, a tie-breaker, the row, the gait ("" once it stands), seconds and steps.
    queue: list[tuple[float, int, int, str, float, tuple[Step, ...]]] = [
        (0.0, next(order), origin, name, 0.0, (Step(name, task.start),)) for name in task.gaits
    ]

    def push(row: int, gait: str, spent: float, *more: Step, penalty: float = 0.0) -> None:
        if 0 <= row <= last and (row, gait) not in done:
            entry = (cost + spent + penalty, next(order), row, gait, seconds + spent, steps + more)
            heapq.heappush(queue, entry)

    def land(step: Step, spent: float, *first: Step) -> None:
        assert step.move
        end = step.at + step.move.sweep.end[0]
        for gait in can.gaits_of(step.move.end):
            if step.edge or options.fits[gait.name][profile.row(end)]:
                last_row = round((end - along[0]) / CELL)
                push(last_row, gait.name, spent, *first, step, Step(gait.name, end))

    while queue:
        cost, _, row, name, seconds, steps = heapq.heappop(queue)
        if not name:
            return Crossing(steps, along[row], seconds)
        if (row, name) in done:
            continue
        done.add((row, name))
        here, gait = along[row], can.gaits[name]
        stride = CELL / gait.gait.cruise
        if options.forwards[name][row] and not (
            name in task.shunned and here < task.start + RUN_UP
        ):
            push(
                row + 1,
                name,
                stride,
                penalty=AT_THE_LIMIT * (steps_at[row] > NEARLY * can.roughest),
            )
        if options.backwards[name][row]:
            push(row - 1, name, BACKWARDS * stride)
        for other in can.gaits_of(gait.pose):
            if options.fits[other.name][row]:
                push(row, other.name, CHANGE, Step(other.name, here))
        for move, allowed in changes:
            early = move.end == UPRIGHT and here < task.stay_down
            in_stance = gait is usual[move.start] or (
                move.end == UPRIGHT and gait.pose == move.start
            )
            if in_stance and allowed[row] and not early:
                land(Step(move.skills[0], here, move), move.sweep.seconds + CHANGE)
        for step, spent in climbs:
            assert step.move
            stance, way = usual[step.move.start], step.at - here
            if not (stance and stance.pose == gait.pose and -MARGIN * 3 < way < RUN_UP):
                continue
            if _clear_run_up(profile, here, step.at):
                # A short top leaves no gait room to go on, but there is room to change stance.
                change = [] if stance is gait else [Step(stance.name, here)]
                spent += abs(way) * (1 / stance.gait.cruise + 0.1) + 2 * CHANGE * len(change)
                land(step, spent, *change)
        if gait.pose == UPRIGHT and options.fits[name][row]:
            if here > task.past:
                push(row, "", 0.0, penalty=_premature(profile, here, steps, task))
            elif task.retreat:
                push(row, "", 0.0, penalty=RETREAT)
    return None


def _clear_run_up(profile: Profile, here: float, at: float) -> bool:
    """The rows just before an edge count as uneven, so here only another edge bars the way."""
    if any(here < edge.at < at and abs(edge.rise) > SLIGHT for edge in profile.edges):
        return False
    return bool(profile.step[profile.rows(here, at - MARGIN)].max(initial=0) < PLAIN_STEP)


def _premature(profile: Profile, here: float, steps: tuple[Step, ...], task: Task) -> float:
    """Standing up is not worth it if the next edge is near, as on a stair or a short platform."""
    got_up = len(steps) > 1 and steps[-2].move and not steps[-2].edge
    edges = [edge for edge in profile.edges if abs(edge.rise) > 2 * SLIGHT]
    near = [edge for edge in edges if abs(edge.at - here) < ROOM_TO_WALK]
    soon = bool(near) and near[0].at < here < near[-1].at
    soon |= any(edge.rise < 0 < edge.at - here < DROP_IN_SIGHT for edge in edges)
    return PREMATURE if got_up and soon and abs(task.goal - here) > ROOM_TO_WALK / 2 else 0.0
