"""The named terms that a task is made of. A script adds its own with these decorators."""

import inspect
from pathlib import Path

from lbf_skills.observations import actor_term
from lbf_skills.registry import is_built_in
from lbf_training.terms import retries  # noqa: F401 - it adds its term
from lbf_training.terms.commands import command_term
from lbf_training.terms.privileged import privileged_term
from lbf_training.terms.resets import reset_term
from lbf_training.terms.rewards import reward_term
from lbf_training.terms.terminations import termination_term
from lbf_training.terms.terrains import terrain_term
from lbf_training.terms.tracking import tracking_term

__all__ = [
    "actor_term",
    "command_term",
    "privileged_term",
    "reset_term",
    "reward_term",
    "termination_term",
    "terrain_term",
    "tracking_term",
]


def scripts() -> list[Path]:
    """The user's files that define terms on which a trial may depend."""
    terms = [*actor_term.values(), *command_term.values(), *terrain_term.values()]
    files = {Path(inspect.getfile(term)) for term in terms if not is_built_in(term)}
    return sorted(filter(Path.is_file, files))
