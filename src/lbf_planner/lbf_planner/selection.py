"""The paper's Algorithm 1."""

from lbf_planner.inputs import Frame, Settings

NEWEST_WEIGHT = 0.9
LYING_PITCH = 0.52  # rad that the chest faces above or below the horizon


def depth_confirms_fall(pitch: float, frame: Frame, settings: Settings) -> bool:
    """Lines 3 and 4: face down with the floor at the lenses, or face up with nothing near."""
    prone = pitch < -LYING_PITCH and frame.farthest < settings.prone_depth
    supine = pitch > LYING_PITCH and frame.nearest > settings.supine_depth
    return prone or supine


class Selector:
    """Lines 8 to 15."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.smoothed: dict[str, float] = {}

    def select(self, scores: dict[str, float], current: str) -> str:
        self.smoothed = {
            skill: (1 - NEWEST_WEIGHT) * self.smoothed.get(skill, 0.0) + NEWEST_WEIGHT * score
            for skill, score in scores.items()
        }
        best = max(self.smoothed, key=self.smoothed.__getitem__)
        return best if self.smoothed[best] > self._settings.confidence else current

    def forget(self) -> None:
        self.smoothed = {}
