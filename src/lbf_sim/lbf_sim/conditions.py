"""`--conditions`: ways in which a robot and its surroundings are worse than usual."""

from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

import numpy as np

from lbf_common.errors import InputError, unknown_name

HARSH = "harsh"
SURFACES = ("mottled", "wood", "tiles", "painted", "plain")


def _number(unit: str, allowed: tuple[float, float], harsh: tuple[float, float]) -> Any:
    """Whole bounds make a whole number."""
    return field(default=None, metadata={"unit": unit, "allowed": allowed, HARSH: harsh})


@dataclass(frozen=True)
class Conditions:
    """A condition that is None stays as usual; or, if `harsh` is set, is left to `drawn`."""

    delay: int | None = _number("ticks from reading to servo", (1, 10), (1, 3))
    friction: float | None = _number("a coefficient", (0.05, 2.0), (0.3, 1.5))
    strength: float | None = _number("a share of torque and speed", (0.3, 1.0), (0.8, 1.0))
    payload: float | None = _number("kg", (0.0, 2.0), (0.0, 0.3))
    backlash: float | None = _number("rad", (0.0, 0.2), (0.012, 0.06))
    mat: float | None = _number("m", (0.0, 0.01), (0.0, 0.004))
    imu_tilt_deg: float | None = _number("degrees", (0.0, 15.0), (0.0, 3.0))
    yaw_drift_deg: float | None = _number("degrees a minute", (0.0, 60.0), (0.0, 1.0))
    camera_skew: float | None = _number("s", (0.0, 0.04), (0.0, 0.016))
    exposure: float | None = _number("s", (0.0, 0.02), (0.0, 0.005))
    surfaces: str | None = field(default=None, metadata={HARSH: SURFACES[:-1]})
    harsh: bool = False

    @classmethod
    def parse(cls, text: str) -> "Conditions":
        """Such as `delay=2,mat=0.004`, or `harsh,friction=0.5`. Empty is the usual."""
        values: dict[str, Any] = {}
        for entry in filter(str.strip, text.split(",")):
            name, _, value = (part.strip() for part in entry.partition("="))
            if name in values:
                raise InputError(f"conditions: {name} is given twice; remove one")
            values[name] = (name == HARSH and not value) or _value(name, value)
        return cls(**values)

    def drawn(self, rng: np.random.Generator) -> "Conditions":
        """The conditions of one run: under `harsh`, each that is not given gets a value."""
        if not self.harsh:
            return self
        # All are drawn, so that giving one changes no other.
        values = {name: _draw(about[HARSH], rng) for name, about in _ABOUT.items()}
        return replace(self, harsh=False, **(values | self.given()))

    def given(self) -> dict[str, Any]:
        return {name: v for name, v in asdict(self).items() if name in _ABOUT and v is not None}


USUAL = Conditions()
_ABOUT = {about.name: about.metadata for about in fields(Conditions) if about.metadata}


def _value(name: str, text: str) -> Any:
    if name == HARSH:
        raise InputError(f"conditions: {HARSH} takes no value")
    if name not in _ABOUT:
        raise InputError(unknown_name("condition", name, [*_ABOUT, HARSH]))
    if name == "surfaces":
        if text not in SURFACES:
            raise InputError(f"conditions: {unknown_name('surfaces', text, SURFACES)}")
        return text
    (low, high), unit = _ABOUT[name]["allowed"], _ABOUT[name]["unit"]
    try:
        if low <= (value := type(low)(text)) <= high:
            return value
    except ValueError:
        pass
    wanted = f"{'a whole' if isinstance(low, int) else 'a'} number from {low:g} to {high:g}"
    raise InputError(f"conditions: write {name}= and {wanted} ({unit}), not {text!r:.60}")


def _draw(between: tuple[Any, ...], rng: np.random.Generator) -> Any:
    low, high = between[0], between[-1]
    if isinstance(low, str):
        return str(rng.choice(between))
    if isinstance(low, int):
        return int(rng.integers(low, high, endpoint=True))
    return rng.uniform(low, high)
