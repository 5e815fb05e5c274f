"""Whole runs as trials, from stereo images to the referee's verdict."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from lbf_bringup.graph import BRIDGE, simulation_parameters
from lbf_common.errors import BrokenRunError, InputError
from lbf_eval.drift import Drift, OdometryWatch
from lbf_eval.fingerprint import digest
from lbf_eval.simulation import open_simulation
from lbf_eval.trials import run_trials
from lbf_eval.workers import Job, spread
from lbf_operator.logs import discard, is_whole, new_log
from lbf_sim.course import load_course
from lbf_sim.course_file import Course
from lbf_sim.report import Report
from lbf_sim.settings import Settings
from lbf_skills.catalogue import load_catalogue

NUMBER = re.compile(r"(?<![\w.])-?\d+(\.\d+)?")


class Trouble(NamedTuple):
    cause: str  # without its numbers, so that like troubles are equal
    time: float  # s
    place: Sequence[float]  # x and y


@dataclass(frozen=True)
class Run:
    settings: Mapping[str, Any]  # those of lbf_sim's Settings that were given, with course and seed
    through_driver: bool
    report: Report
    drift: Drift | None = None
    log: Path | None = None  # for `lbf replay`, if the run had trouble and the log is still there
    stalled: Trouble | None = None  # whether its log shows it `stuck` or `lost`, and since when
    best_seconds: float | None = None  # by the best route on the true map, if that was asked for

    @property
    def succeeded(self) -> bool:
        return self.report["finished"] and not self.report["falls"]

    @property
    def trouble(self) -> Trouble | None:
        """The first fall; or else why it did not finish; or else the first bump."""
        report = self.report
        first = {event["kind"]: event for event in reversed(report["events"])}
        if event := first.get("fall"):
            cause = f"fell: {event['cause']}"
        elif not report["finished"]:
            skill = report["skills"][-1]["name"] if report["skills"] else "none"
            cause = f"{report['ending']}; the last skill was {skill}"
            event = {"time": report["sim_seconds"], "place": report["path"][-1][1:]}
            if self.stalled:
                cause, event = f"{self.stalled.cause}, and {cause}", self.stalled._asdict()
        elif event := first.get("bump"):
            cause = "finished, but bumped into something"
        else:
            return None
        return Trouble(NUMBER.sub("N", cause), event["time"], event["place"][:2])

    def as_json(self) -> dict[str, Any]:
        odometry = asdict(self.drift) if self.drift else None
        log = str(self.log) if self.log else None
        more = {"odometry": odometry, "log": log, "best_seconds": self.best_seconds}
        return {"seed": self.settings["seed"], **self.report, **more}


def run_courses(
    title: str, cases: Sequence[Mapping[str, Any]], through_driver: bool, ray: str | None = None
) -> list[Run]:
    """A run for each of `cases`, which are as a Run's `settings`."""
    inputs, contents = {simulation_parameters()}, dict[Settings, str]()
    unseeded = [Settings(**{**case, "seed": 0, "fault": ""}) for case in cases]
    for settings in dict.fromkeys(unseeded):  # so that a mistake in any is named at once
        contents[settings] = _digest(course := _course(settings))
        inputs |= _files(settings, course)
    jobs = [
        {"settings": case, "content": contents[settings], "through_driver": through_driver}
        for case, settings in zip(cases, unseeded, strict=True)
    ]
    results = run_trials(title, trial, jobs, sorted(inputs), ray)
    return [
        Run(
            case,
            through_driver,
            result["report"],
            drift=result["drift"] and Drift(**result["drift"]),
            log=Path(result["log"]) if is_whole(Path(result["log"])) else None,
            stalled=result["stalled"] and Trouble(*result["stalled"]),
        )
        for case, result in zip(cases, results, strict=True)
    ]


def with_best_routes(runs: Sequence[Run], ray: str | None = None) -> list[Run]:
    from lbf_eval.best_route import best_seconds

    layout = ("course", "seed", "skills", "start", "goal")
    jobs = [{key: run.settings[key] for key in layout if key in run.settings} for run in runs]
    times = dict(spread("best routes", best_seconds, jobs, ray))
    return [replace(run, best_seconds=times[i]) for i, run in enumerate(runs)]


def trial(job: Job) -> dict[str, Any]:
    settings = job["settings"]
    if _digest(_course(Settings(**settings))) != job["content"]:
        raise InputError(f"{settings['course']}: changed during the evaluation; run it again")
    which = f"{settings['course']}, seed {settings['seed']}"
    log = new_log(f"{Path(settings['course']).stem} seed {settings['seed']}")
    try:
        with open_simulation({**settings, "quiet": True}, job["through_driver"], log=log) as graph:
            bridge = graph.nodes[BRIDGE.name]
            watch = OdometryWatch(bridge)
            graph.spin_until(lambda: bridge.report is not None)
    except Exception as error:
        error.add_note(f"This was in {which}.")
        raise
    report, drift = bridge.report, watch.drift()
    if report["fault"]:
        raise BrokenRunError(f"{which}: {report['ending']}")
    if not Run(settings, job["through_driver"], report).trouble:
        discard(log)
    stalled = _stall(log) if is_whole(log) and not report["finished"] else None
    return {"report": report, "drift": drift and asdict(drift), "log": str(log), "stalled": stalled}


def _stall(log: Path) -> Trouble | None:
    from lbf_viewer.events import cause
    from lbf_viewer.loading import load_run

    event = cause(load_run(log))
    if event and event.kind in ("stuck", "lost"):
        return Trouble(event.kind, event.time, event.place)
    return None


def _course(settings: Settings) -> Course:
    own = load_catalogue(settings.skills).terrains
    return load_course(settings.course, own, settings.start, settings.goal)


def _digest(course: Course) -> str:
    return digest(json.dumps(course.model_dump(mode="json")))


def _files(settings: Settings, course: Course) -> set[Path]:
    """Those that a run reads, but for the course's own."""
    meshes = {Path(item.file) for item in course.obstacles if item.file}
    files = {*load_catalogue(settings.skills).sources(), *filter(Path.is_file, meshes)}
    if settings.robot_model:
        model = Path(settings.robot_model)
        if not model.is_file():
            raise InputError(f"{model}: no such file; give ToddlerBot's own MJCF file")
        files |= {model, *model.parent.glob("*.xml")}  # those that it may include
    return files
