"""The page's text, as HTML. Whatever comes from a message is escaped."""

import math
import zlib
from html import escape

from lbf_common.modes import Mode
from lbf_viewer.events import ERROR, Event, counted, spans, unmended_fall
from lbf_viewer.player import Player
from lbf_viewer.run import Doing, Intent, Run
from lbf_viewer.summary import sentence, where

EVENT_COLOURS = {
    "fall": (240, 70, 70),
    "fault": (230, 90, 230),
    "halt": (250, 170, 30),
    "failure": (250, 120, 60),
    "bump": (240, 220, 90),
}
STALE = 1.0  # s; the slowest depth gives three frames in that time
SILENT = 3.0  # s with no diagnostics, which come each second of wall time
MOST_RESULTS, MOST_EVENTS, MOST_SCORES = 8, 100, 8
LEVELS = ("good", "warn", "bad")


def status(run: Run, player: Player, why: Event | None) -> str:
    """The verdict, once there is one, and each obstacle's result."""
    progress, report, growing = run.progress.last or {}, run.report, player.growing
    tone, headline, detail = (
        "",
        "Live" if player.live else "Looking back" if growing else "Recording",
        run.damage,
    )
    if report:
        tone, headline = ("good", "Finished") if report["finished"] else ("bad", "Not finished")
        counts = [counted(report[f"{kind}s"], kind) for kind in ("fall", "bump")]
        detail = f"{report['ending']}; {', '.join(counts)}"
    elif growing and not run.joints:
        headline = "Waiting for the robot"
    elif player.live:
        detail = "Click the floor to set a goal."
    elif growing:
        detail = "The robot goes on meanwhile. Press Live to catch up."
    results = progress.get("obstacles", [])
    chips = [
        _tag("span", f"chip {'good' if r['cleared'] else 'bad' if report else ''}", _result(r))
        for r in results
    ]
    if len(results) > MOST_RESULTS:
        cleared = sum(result["cleared"] for result in results)
        chips = [_tag("span", "chip", f"cleared {cleared} of {len(results)}")]
    title = f"{run.title}, {run.end:.1f} s" if report else run.title
    parts = [
        f'<h1 class="{tone}">{headline}{_tag("small", "", title)}</h1>',
        _tag("p", "", _capital(detail)) if detail else "",
        _tag("p", "cause", _capital(sentence(why))) if why and not growing else "",
        f'<div class="chips">{"".join(chips)}</div>',
    ]
    return _card("status", *parts)


def now(run: Run, time: float, happened: list[Event]) -> str:
    """What the robot is doing at that moment, and why."""
    doing = run.doing.at(time) or Doing()
    intent = run.intent.at(time) or Intent()
    tone, headline = "", doing.skill or "no skill"
    detail = intent.reason and f"Planner: {intent.reason}"
    if intent.halted:
        tone, headline, detail = "warn", "halted", _capital(intent.halted)
    if fall := unmended_fall(run, happened, time):
        recovering = doing.skill and (run.doing.at(fall.time) or doing).skill != doing.skill
        tone, headline = "bad", f"fallen: {doing.skill}" if recovering else "fallen"
        detail = f"At {fall.time:.1f} s: {fall.cause}"
    if (pose := run.believed_pose.row(time)) and time - pose[0] > STALE:
        tone, headline = "bad", "no policy"
        detail = f"Nothing has come from the policy node for {time - pose[0]:.0f} s"
    driver = run.health["driver"].at(time) if "driver" in run.health else None
    if driver and driver.level == ERROR:
        detail = f"Driver: {driver.message}"
    state = intent.state or ("" if intent.autonomous else "manual")
    labels = [state, "" if doing.skill else doing.pose]
    chips = [_tag("span", "chip", label) for label in labels if label]
    if mode := run.mode.at(time):
        chips.append(
            _tag("span", f"chip {'good' if mode == Mode.ON else 'warn'}", f"driver {mode}")
        )
    if driver and (heat := driver.values.get("hottest, °C", "nan")) != "nan":
        chips.append(_tag("span", "chip", f"{heat.removesuffix('.0')} °C"))
    heading = f'<div class="row">{_tag("h2", tone, headline)}{"".join(chips)}</div>'
    return _card("now", heading, _tag("p", "", detail))


def scores(run: Run, time: float) -> str:
    """The classifier's. Those that are old, or from a useless image, are dimmed."""
    heard, given = run.scores.row(time) or (time, {})
    best = sorted(given, key=lambda name: -given[name])[:MOST_SCORES]
    note = "" if given else "no scores"
    if time - heard > STALE:
        note = f"no new scores for {time - heard:.0f} s"
    elif any(map(math.isnan, given.values())):
        note = "the depth image is of no use"
    rows = [
        f'<div>{_tag("span", "", name)}<i><b style="width: {0 if note else score:.0%}"></b></i>'
        f"<span>{'-' if math.isnan(score) else f'{score:.2f}'}</span></div>"
        for name, score in given.items()
        if name in best
    ]
    return _card(f"scores {'stale' * bool(note)}", *rows, _tag("em", "", note))


def event_list(happened: list[Event], time: float) -> str:
    rows = [
        f'<tr class="{"later" if e.time > time + 1e-6 else ""}"><td>{e.time:.2f} s</td>'
        f'<td style="color: rgb{EVENT_COLOURS[e.kind]}">{e.kind}</td>'
        f"<td>{escape(e.cause)} <small>{where(e.place)}</small></td></tr>"
        for e in happened[-MOST_EVENTS:]
    ]
    table = f"<table>{''.join(rows)}</table>"
    return _card("events", table if rows else "<p>No falls, bumps, halts or faults.</p>")


def health(run: Run, time: float) -> str:
    """Each node's diagnostics. The driver's, with its servos' heat, come first."""
    rows = []
    for name in sorted(run.health.copy(), key=lambda name: (name != "driver", name)):
        if row := run.health[name].row(time):
            heard, (level, message, values) = row
            if not run.true_pose and time - heard > SILENT:
                level, message = ERROR, f"silent for {time - heard:.0f} s"
            figures = " · ".join(f"{key}: {value}" for key, value in values.items())
            cells = _tag("td", LEVELS[min(level, ERROR)], name), f"<td>{escape(message)} "
            rows.append(f"<tr>{''.join(cells)}{_tag('small', '', figures)}</td></tr>")
    return _card("events", f"<table>{''.join(rows)}</table>")


def timeline(run: Run, happened: list[Event], end: float) -> str:
    """A band for each skill, and a mark for each event."""

    def share(time: float) -> str:
        return f"{max(time - run.start, 0) / (end - run.start):.2%}"

    bands = [
        f'<span title="{escape(skill)}" style="left: {share(start)}; '
        f"width: calc({share(stop)} - {share(start)}); "
        f'--hue: {zlib.crc32(skill.encode()) % 200 + 90}">{escape(skill)}</span>'
        for start, stop, skill in spans(run)
    ]
    marks = [
        f'<i class="{e.kind}" title="{escape(sentence(e))}" '
        f'style="left: {share(e.time)}; color: rgb{EVENT_COLOURS[e.kind]}"></i>'
        for e in happened
        if e.time >= run.start
    ]
    return _card("timeline", *bands, *marks)


def captions(ages: dict[str, float | None]) -> str:
    """Of the pictures, given how many seconds old each is, if there is one."""
    spans = [
        _tag("span", "warn", f"{age:.0f} s old")
        if age and age > STALE
        else _tag("span", "", name if age is not None else f"no {name.partition(':')[0]}")
        for name, age in ages.items()
    ]
    return _card("captions", *spans)


def _result(result: dict[str, str]) -> str:
    return f"{result['type']} {result['seconds']:.1f} s" if result["cleared"] else result["type"]


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _tag(name: str, classes: str, text: str) -> str:
    return f'<{name} class="{classes}" title="{escape(text)}">{escape(text)}</{name}>'


def _card(classes: str, *parts: str) -> str:
    return f'<div class="lbf {classes}">{"".join(parts)}</div>'
