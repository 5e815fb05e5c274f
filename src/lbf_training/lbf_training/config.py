"""A task's config: all that decides what a skill learns, apart from its motion. It is plain data.

A term is given by name with its parameters. Checking a config fills in their defaults.
"""

import math
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from lbf_common.errors import InputError
from lbf_common.files import Section, validate
from lbf_description.robot import TICK
from lbf_sim.conditions import Conditions
from lbf_sim.physics import Spread
from lbf_skills.registry import Registry
from lbf_skills.skill import JointGroup, rising
from lbf_training import terms
from lbf_training.ranges import PositiveRange, Range, Share

MAX_ENVS = 16_384
Parameters = dict[str, Any]
Delay = Annotated[float, Field(ge=0, le=10)]


class _Weight(Section):
    weight: float  # per second


def _resolved(registry: Registry, name: str, given: object, within: str = "") -> Parameters:
    try:
        return dict(validate(given, registry.parameters(name), within))
    except InputError as error:
        raise ValueError(str(error)) from error


def _one_of(registry: Registry) -> BeforeValidator:
    """`{term: NAME, parameter: value, ...}`, or only the name."""

    def resolve(given: object) -> Parameters:
        parameters = dict(given) if isinstance(given, dict) else {"term": given}
        name = str(parameters.pop("term", None))
        return {"term": name, **_resolved(registry, name, parameters)}

    return BeforeValidator(resolve)


def _distinct(names: list[str]) -> list[str]:
    for name in (name for name in names if names.count(name) > 1):
        raise ValueError(f"{name} is given twice")
    return names


def _list_of(registry: Registry) -> AfterValidator:
    def check(names: list[str]) -> list[str]:
        for name in names:
            _resolved(registry, name, {}, name)
        return _distinct(names)

    return AfterValidator(check)


def _divides_tick(step: float) -> float:
    if not math.isclose(TICK / step, round(TICK / step)):
        raise ValueError(f"a tick of {TICK} s must be a whole number of steps")
    return step


def _rewards(given: dict[str, Parameters]) -> dict[str, Parameters]:
    rewards = {}
    for name, entry in given.items():
        others = {key: value for key, value in entry.items() if key != "weight"}
        parameters = _resolved(terms.reward_term, name, others, name)
        try:
            weight = validate({key: entry[key] for key in entry.keys() - others}, _Weight, name)
        except InputError as error:
            raise ValueError(str(error)) from error
        if weight.weight:
            rewards[name] = {"weight": weight.weight, **parameters}
    if not rewards:
        raise ValueError("every weight is 0")
    return rewards


def _terminations(given: dict[str, Parameters]) -> dict[str, Parameters]:
    return {name: _resolved(terms.termination_term, name, p, name) for name, p in given.items()}


class MeasurementErrors(Section):
    """Standard deviations, in what a skill is told about its obstacle."""

    height: NonNegativeFloat = 0.006  # m
    length: NonNegativeFloat = 0.015
    distance: NonNegativeFloat = 0.010
    angle_deg: NonNegativeFloat = 3.0


class Randomisation(Section):
    enabled: bool = True  # false trains on one nominal robot and obstacle
    robot: Spread = Spread()
    # The fast model lacks the gearbox's stiffening under load, so it trains on stiffer servos too.
    stiffening: PositiveRange = (1.0, 1.5)
    delay_ticks: Annotated[tuple[Delay, Delay], AfterValidator(rising)] = (0.3, 1.5)
    push_newtons: Range = (1.0, 3.0)
    push_ticks: PositiveInt = 10
    push_every_ticks: PositiveInt = 120
    heading_offset: NonNegativeFloat = 0.07  # rad either way that a one-shot skill must correct
    measurement: MeasurementErrors = MeasurementErrors()
    # As `--conditions` takes them; each robot draws its own. The robots take a list's in turn.
    conditions: str | Annotated[list[str], Field(min_length=1)] = ""
    conditions_share: Share = 1.0  # of the robots; the others have none

    def each_conditions(self) -> list[Conditions]:
        given = self.conditions
        return [Conditions.parse(text) for text in ([given] if isinstance(given, str) else given)]

    @model_validator(mode="after")
    def _usable(self) -> "Randomisation":
        try:
            self.each_conditions()
        except InputError as error:
            raise ValueError(str(error)) from error
        if self.conditions and not self.enabled:
            raise ValueError("a nominal robot has no conditions; set `enabled` too")
        return self


class Observations(Section):
    actor: Annotated[list[str], Field(min_length=1), _list_of(terms.actor_term)]
    privileged: Annotated[list[str], Field(min_length=1), _list_of(terms.privileged_term)]
    phase_bumps: Annotated[int, Field(ge=2, le=256)] | None = None  # None: the usual for its kind


class Actions(Section):
    # The groups that the network corrects.
    joints: Annotated[list[JointGroup], Field(min_length=1), AfterValidator(_distinct)]
    scale: PositiveFloat = 0.25  # rad
    filter: float = Field(0.4, gt=0, le=1)  # weight of the newest action


class Ppo(Section):
    num_envs: int = Field(default=256, ge=2, le=MAX_ENVS)
    horizon: int = Field(default=24, ge=1, le=1000)  # ticks of each robot in a batch
    hidden: list[Annotated[int, Field(ge=1, le=4096)]] = Field(default=[128, 128], min_length=1)
    first_noise: PositiveFloat = 0.4  # of the actions; the robot runs with none
    last_noise: PositiveFloat = 0.15
    warm_start: str = ""  # a skill or a policy file, whose network the actor begins as
    critic_warm_up: NonNegativeInt = 15  # batches that only the critic learns from, after that
    mirror: bool = False  # a gait learns half its cycle, and mirrors that for the other half
    ignored: list[JointGroup] = []  # whose readings the actor gives no weight
    optimizer: Literal["adam", "soap"] = "adam"
    last_kl: PositiveFloat = 0.003  # to which `desired_kl` falls, or noise would undo the gains
    # The rest go to rsl-rl, under its names.
    learning_rate: PositiveFloat = 1e-3
    schedule: Annotated[str, Field(pattern="^(adaptive|fixed)$")] = "adaptive"
    desired_kl: PositiveFloat = 0.025
    num_learning_epochs: PositiveInt = 4
    num_mini_batches: PositiveInt = 4
    gamma: Share = 0.98
    lam: Share = 0.95
    clip_param: PositiveFloat = 0.2
    value_loss_coef: NonNegativeFloat = 1.0
    max_grad_norm: PositiveFloat = 1.0
    use_mixed_precision: bool = False  # nearly halves an update, on a processor with bfloat16

    @property
    def batch_steps(self) -> int:
        return self.num_envs * self.horizon

    @model_validator(mode="after")
    def _divisible(self) -> "Ppo":
        if self.num_mini_batches > self.batch_steps:
            raise ValueError(f"num_mini_batches exceeds the {self.batch_steps} steps in a batch")
        return self


class Validation(Section):
    """Trials on the bridge's physics, which decide the policy that a run keeps."""

    every_steps: PositiveInt = 1_000_000
    trials: int = Field(default=48, ge=1, le=MAX_ENVS)
    chance: NonNegativeInt = 3  # failures more than the best, up to which the newer policy is kept


class RolloutConfig(Section):
    """What the robots meet. Trials need no more than this."""

    terrain: Annotated[Parameters, _one_of(terms.terrain_term)]
    commands: Annotated[Parameters, _one_of(terms.command_term)]
    randomisation: Randomisation = Randomisation()


class TaskConfig(RolloutConfig):
    steps: PositiveInt
    polish: Share  # of the steps, the last, that run with the bridge's servo law
    polish_step: Annotated[float, Field(ge=0.001, le=0.005), AfterValidator(_divides_tick)] = (
        0.005  # s
    )
    actions: Actions
    observations: Observations
    tracking: Annotated[Parameters, _one_of(terms.tracking_term)]
    resets: Annotated[Parameters, _one_of(terms.reset_term)]
    rewards: Annotated[dict[str, Parameters], AfterValidator(_rewards)]
    terminations: Annotated[dict[str, Parameters], AfterValidator(_terminations)]
    ppo: Ppo = Ppo()
    validation: Validation = Validation()
