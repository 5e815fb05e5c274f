"""Scores of a skill against the height of its obstacle, well past what it was trained on."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lbf_common.errors import InputError
from lbf_description.robot import load_robot
from lbf_eval.skills import Case, Setup, SkillScore, score_cases
from lbf_skills.catalogue import load_catalogue
from lbf_skills.policy_file import Policy

SHARES = [-0.75, -0.375, 0.0, 0.5, 1.0, 1.25, 1.5, 2.0]  # of the way through the trained range
LOWEST = 0.01  # m


@dataclass(frozen=True)
class HeightCurve:
    name: str
    policy: Path
    trained: tuple[float, float]  # m
    scores: dict[float, SkillScore]  # by height

    def as_json(self) -> dict[str, Any]:
        rows = [score.as_json() for score in self.scores.values()]
        rates = ("successes", "replay_successes")
        return {
            "name": self.name,
            "trained": self.trained,
            "heights": list(self.scores),
            **{key: [row[key] for row in rows] for key in ("trials", *rates)},
            "policy": str(self.policy),
            "intervals": {key: [row["intervals"][key] for row in rows] for key in rates},
        }


def score_heights(policies: Sequence[str | Path], setup: Setup) -> list[HeightCurve]:
    catalogue, planned = load_catalogue(setup.skills), []
    for path in map(Path, policies):
        name = Policy(path, load_robot()).spec.skill
        skill = catalogue[name]
        if not (skill.terrain and skill.entry and skill.entry.height):
            raise InputError(f"{name} has no `terrain` with a range of heights to vary")
        low, high = skill.entry.height
        heights = sorted({max(LOWEST, round(low + s * (high - low), 3)) for s in SHARES})
        planned.append((name, path, (low, high), heights))
    cases = [Case(path, height) for _, path, _, heights in planned for height in heights]
    scores = iter(score_cases(cases, setup))
    return [
        HeightCurve(name, path, trained, {height: next(scores) for height in heights})
        for name, path, trained, heights in planned
    ]


def draw_curves(curves: Sequence[HeightCurve]) -> bytes:
    """A PNG. The shading round a line is its 95% interval."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(max(4, 2.4 * len(curves)), 2.8), layout="constrained")
    panels = figure.subplots(1, len(curves), sharey=True, squeeze=False)[0]
    names = [curve.name for curve in curves]
    for panel, curve in zip(panels, curves, strict=True):
        panel.axvspan(*(100 * h for h in curve.trained), color="0.9", label="trained on")
        tried = {100 * height: score for height, score in curve.scores.items()}
        for label, style, rates in (
            ("policy", "o-", [score.success for score in tried.values()]),
            ("replay", "x--", [score.replay for score in tried.values()]),
        ):
            shares = [100 * rate.count / rate.trials for rate in rates]
            (line,) = panel.plot(list(tried), shares, style, label=label)
            bounds = ([100 * rate.interval[side] for rate in rates] for side in (0, 1))
            panel.fill_between(list(tried), *bounds, color=line.get_color(), alpha=0.15, lw=0)
        title = curve.name if names.count(curve.name) == 1 else "\n".join(curve.policy.parts[-3:])
        panel.set_title(title, parse_math=False)
        panel.set(xlabel="height, cm", ylim=(-4, 104))
    panels[0].set_ylabel("passed, %")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=100, metadata={"Software": None})
    return picture.getvalue()
