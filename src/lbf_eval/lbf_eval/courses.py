"""Scores of whole runs over many seeds."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from lbf_common.errors import InputError
from lbf_eval.course_runs import Run, run_courses, with_best_routes
from lbf_eval.rates import Rate
from lbf_sim.corridor import CORRIDOR, CORRIDORS
from lbf_sim.course import BUILT_IN, ROOM
from lbf_skills.catalogue import SUFFIXES, load_catalogue


class Route(NamedTuple):
    """In place of a course's own. Empty keeps that."""

    start: str = ""  # X,Y,YAW_DEG
    goal: str = ""  # X,Y

    def __str__(self) -> str:
        ends = zip(("from", "to"), self, strict=True)
        return " ".join(f"{word} {place}" for word, place in ends if place)


class ObstacleScore(NamedTuple):
    type: str
    cleared: Rate
    median_seconds: float | None


@dataclass(frozen=True)
class CourseScore:
    name: str
    runs: Sequence[Run]

    @property
    def finished(self) -> Rate:
        return Rate.of(run.report["finished"] for run in self.runs)

    @property
    def succeeded(self) -> Rate:
        """Finished with no fall."""
        return Rate.of(run.succeeded for run in self.runs)

    @property
    def clean(self) -> Rate:
        """Finished with neither a fall nor a bump."""
        return Rate.of(run.succeeded and not run.report["bumps"] for run in self.runs)

    @property
    def fell(self) -> Rate:
        return Rate.of(run.report["falls"] for run in self.runs)

    @property
    def bumped(self) -> Rate:
        return Rate.of(run.report["bumps"] for run in self.runs)

    @property
    def median_seconds(self) -> float | None:
        reports = (run.report for run in self.runs)
        return _median_time(r["sim_seconds"] if r["finished"] else None for r in reports)

    @property
    def median_time_ratio(self) -> float | None:
        """Of a run's time to its best route's, over the runs for which one was found."""
        ratios = [
            run.report["sim_seconds"] / run.best_seconds if run.report["finished"] else None
            for run in self.runs
            if run.best_seconds
        ]
        return _median_time(ratios) if ratios else None

    @property
    def median_drift(self) -> tuple[float, float] | None:
        """Odometry's error as a share of the path: at the end, and at worst."""
        if not (shares := [s for run in self.runs if run.drift and (s := run.drift.shares)]):
            return None
        end, worst = (round(median(column), 4) for column in zip(*shares, strict=True))
        return end, worst

    @property
    def obstacles(self) -> list[ObstacleScore]:
        """Those in line. There are none if the runs are of several courses."""
        if len({run.settings["course"] for run in self.runs}) > 1:
            return []
        return [
            ObstacleScore(
                attempts[0]["type"],
                Rate.of(attempt["cleared"] for attempt in attempts),
                _median_time(attempt["seconds"] for attempt in attempts),
            )
            for attempts in zip(*(run.report["obstacles"] for run in self.runs), strict=True)
        ]

    @property
    def troubles(self) -> dict[str, list[Run]]:
        """The runs that failed or bumped, by cause, with the commonest failure first."""
        groups = defaultdict(list)
        for run in self.runs:
            if trouble := run.trouble:
                groups[trouble.cause].append(run)
        return dict(sorted(groups.items(), key=lambda g: (g[1][0].succeeded, -len(g[1]))))

    def as_json(self) -> dict[str, Any]:
        """Without the runs."""
        unbumped = (run.report["finished"] and not run.report["bumps"] for run in self.runs)
        rates = {
            "finished": self.finished,
            "finished_without_falls": self.succeeded,
            "finished_without_bumps": Rate.of(unbumped),
            "finished_without_either": self.clean,
            "with_falls": self.fell,
            "with_bumps": self.bumped,
        }
        end, worst = self.median_drift or (None, None)
        return {
            "name": self.name,
            "trials": len(self.runs),
            **{key: rate.count for key, rate in rates.items()},
            "intervals": {key: rate.interval for key, rate in rates.items()},
            "median_seconds": self.median_seconds,
            "median_time_ratio": self.median_time_ratio,
            "median_odometry_error": {"end": end, "worst": worst},
            "obstacles": [
                {**item._asdict(), "cleared": item.cleared.count, "interval": item.cleared.interval}
                for item in self.obstacles
            ],
        }


def score_courses(
    courses: Iterable[str | Path],
    *,
    trials: int = 20,
    seed: int = 1000,
    routes: Sequence[Route] = (),
    through_driver: bool = False,
    best_route: bool = False,
    ray: str | None = None,
    **settings: Any,
) -> list[CourseScore]:
    """A score for each course and route, on `trials` seeds that count up from `seed`.

    A folder stands for its files, and `corridor` for every kind. `settings` are those of `lbf sim`.
    """
    own = load_catalogue(settings.get("skills")).terrains
    names = [name for course in courses for name in _members(str(course), own)]
    cases = {
        f"{name} {route}" if len(routes) > 1 else name: {
            "course": name,
            **settings,
            **{key: place for key, place in route._asdict().items() if place},
        }
        for name in names
        for route in routes or [Route()]
    }
    seeded = [{**case, "seed": seed + i} for case in cases.values() for i in range(trials)]
    runs = run_courses("courses", seeded, through_driver, ray)
    if best_route:
        runs = with_best_routes(runs, ray)
    return [CourseScore(name, runs[i * trials : (i + 1) * trials]) for i, name in enumerate(cases)]


def together(scores: Iterable[CourseScore]) -> CourseScore:
    return CourseScore("all", [run for score in scores for run in score.runs])


def _members(course: str, own: Iterable[str]) -> Sequence[str]:
    """A built-in name, or one of the user's `own` types, comes before a folder of that name."""
    if course.strip() == CORRIDOR and CORRIDOR not in own:
        return CORRIDORS
    folder = Path(course).expanduser()
    if not course or course in (*BUILT_IN, ROOM, *own) or not folder.is_dir():
        return [course]
    files = [file for file in sorted(folder.glob("[!.]*")) if file.suffix.lower() in SUFFIXES]
    if not files:
        raise InputError(f"{folder}: holds no course; expected files named NAME.yaml")
    return list(map(str, files))


def _median_time(times: Iterable[float | None]) -> float | None:
    """A failure counts as infinitely long. None if the median is one."""
    middle = median(math.inf if time is None else time for time in times)
    return round(middle, 2) if math.isfinite(middle) else None
