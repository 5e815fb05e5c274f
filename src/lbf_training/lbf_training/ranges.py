"""The kinds of number that a task's config holds, with the values that each may take."""

from typing import Annotated

from pydantic import AfterValidator, Field, NonNegativeFloat, PositiveFloat, PositiveInt

from lbf_skills.skill import rising

Share = Annotated[float, Field(ge=0, le=1)]
Widths = Annotated[tuple[PositiveFloat, ...], Field(min_length=1)]
Range = Annotated[tuple[NonNegativeFloat, NonNegativeFloat], AfterValidator(rising)]
PositiveRange = Annotated[tuple[PositiveFloat, PositiveFloat], AfterValidator(rising)]
CountRange = Annotated[tuple[PositiveInt, PositiveInt], AfterValidator(rising)]  # both included
