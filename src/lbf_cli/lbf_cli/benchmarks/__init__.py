"""The rows of `lbf bench`. Each module has a `measure`, which times a figure and its baseline."""

from typing import Any, SupportsFloat

Figure = dict[str, Any]


def figure(
    value: SupportsFloat, unit: str, baseline: SupportsFloat | None, **more: SupportsFloat
) -> Figure:
    numbers = {"value": value, "baseline": baseline, **more}
    return {
        "unit": unit,
        **{k: None if v is None else float(f"{float(v):.4g}") for k, v in numbers.items()},
    }
