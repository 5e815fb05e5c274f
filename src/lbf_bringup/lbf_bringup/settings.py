"""The parameters that autonomy.launch.py takes as arguments."""

from dataclasses import dataclass

from lbf_common.settings import SKILLS, setting


@dataclass(frozen=True)
class Autonomy:
    robot: str = setting("2xc", "the ToddlerBot variant, 2xc or 2xm")
    skills: str = setting("", SKILLS)
    autonomy: bool = setting(False, "set off at once, with no call of the service `autonomy`")
    shadow: bool = setting(False, "the planner only proposes, and refuses autonomy")
    use_scores: bool = setting(True, "let the classifier choose among the skills that fit")
    lockstep: bool = setting(False, "the plant waits for the answers to each tick and frame")
    simulated: bool = setting(False, "the recorder and the web page keep time by /clock")
