"""A run in a few lines of text."""

from lbf_common.errors import plain
from lbf_viewer.events import Event, cause, events, spans
from lbf_viewer.run import Intent, Run


def summary(run: Run) -> str:
    """Each skill and event in turn, the verdict, and the cause of a failure."""
    rows = [(event.time, event.place, event.kind.upper(), event.cause) for event in events(run)]
    for span in spans(run):
        pose, intent = run.pose.at(span.start), run.intent.at(span.start) or Intent()
        rows.append((span.start, () if pose is None else (*pose[:2],), span.skill, intent.reason))
    frame = "the course's frame" if run.true_pose else "odom"
    lines = [f"{run.title}: {run.end:.1f} s. Places are x and y in metres, in {frame}.", ""]
    lines += [
        f"{t:7.2f} s  {where(at):<16}  {what:<16}  {why}" for t, at, what, why in sorted(rows)
    ]
    lines += ["", *(run.progress.last or {}).get("verdict", "").splitlines()]
    if run.damage:
        lines.append(f"The recording ends early: {run.damage}.")
    if event := cause(run):
        lines.append(f"Cause: {sentence(event)}")
    return "\n".join(plain(line).rstrip() for line in lines).rstrip()


def sentence(event: Event) -> str:
    """With its time and place."""
    at = f", at {where(event.place)}" if event.place else ""
    return f"{event.kind} at {event.time:.2f} s{at}: {event.cause}"


def where(place: tuple[float, ...]) -> str:
    return "({:.2f}, {:.2f})".format(*(round(v, 2) + 0.0 for v in place)) if place else ""
