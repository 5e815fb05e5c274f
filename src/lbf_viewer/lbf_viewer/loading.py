"""A run from a log or a bag."""

from pathlib import Path
from typing import Any

from lbf_common.bags import Bag, Record
from lbf_common.errors import InputError
from lbf_operator.logs import LOGS
from lbf_operator.thinning import PERIODS, Thinner
from lbf_operator.topics import TOPICS, decode
from lbf_viewer.run import Run

PLACES = (LOGS, Path("bags"))
LONGEST_FIRST = sorted(PERIODS, key=len, reverse=True)  # sim/joint_states before joint_states


def latest() -> Path:
    files = [file for place in PLACES for file in place.glob("*/*.mcap")]
    if not files:
        places = " or ".join(map(str, PLACES))
        raise InputError(f"no run in {places} under this folder; run `lbf sim`, or name a bag")
    return max(files, key=lambda file: file.stat().st_mtime).parent


def load_run(path: Path) -> Run:
    if not path.exists():
        raise InputError(f"{path}: no such log or bag; old logs are deleted to make room")
    bag, firsts = Bag(path), dict[str, Record]()  # by our name for its topic

    def decoder(topic: str, data: bytes) -> Any:
        recorded = topic in firsts and firsts[topic]._replace(data=data).as_recorded()
        return recorded or decode(topic, data)

    run, names = Run(bag.name, decoder), dict[str, str]()
    thinner = Thinner(run.add)
    for record in bag.records():
        if record.topic not in names:
            name = _our_name(record)
            if name == "policy/state" and name in firsts:
                raise InputError(f"{path}: holds two robots, each with its own {name}")
            names[record.topic] = "" if name in firsts else name
            firsts.setdefault(name, record)
        try:
            thinner.add(names[record.topic], record.time, record.data)
        except Exception as error:  # neither library's errors have a common base
            raise InputError(f"{path}: cannot read {record.topic}: {error}") from error
    thinner.flush()
    run.damage = bag.damage
    if not (run.joints or run.doing or run.report):
        raise InputError(f"{path}: {bag.damage or 'has neither joint_states nor policy/state'}")
    return run


def _our_name(record: Record) -> str:
    """Empty for a topic that the page has no use for."""
    ours = (name for name in LONGEST_FIRST if f"/{record.topic}".endswith(f"/{name.lstrip('/')}"))
    return next((name for name in ours if TOPICS[name].type_name == record.type_name), "")
