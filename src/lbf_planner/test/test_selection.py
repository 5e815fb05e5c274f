import pytest

from lbf_planner.inputs import Frame, Settings
from lbf_planner.selection import Selector, depth_confirms_fall


def test_algorithm_1_gives_the_worked_out_values():
    selector, current = Selector(Settings(confidence=0.7)), "a"
    steps = [
        # scores (a, b)   smoothed: 0.1 old + 0.9 new   choice
        ((1.0, 0.0), (0.9, 0.0), "a"),
        ((0.3, 0.7), (0.36, 0.63), "a"),  # b leads, but below the threshold
        ((0.3, 0.7), (0.306, 0.693), "a"),
        ((0.2, 0.8), (0.2106, 0.7893), "b"),
        ((0.6, 0.4), (0.56106, 0.43893), "b"),  # a leads, but below the threshold
        ((0.8, 0.2), (0.776106, 0.223893), "a"),
    ]
    for scores, smoothed, choice in steps:
        current = selector.select(dict(zip("ab", scores, strict=True)), current)
        assert tuple(selector.smoothed.values()) == pytest.approx(smoothed)
        assert current == choice


def test_a_score_equal_to_the_threshold_does_not_switch():
    assert Selector(Settings(confidence=0.9)).select({"a": 0.0, "b": 1.0}, "a") == "a"


@pytest.mark.parametrize(
    ("pitch", "nearest", "farthest", "fallen"),
    [
        (-1.4, 0.05, 0.10, True),  # face down, floor at the lenses
        (-1.4, 0.20, 0.90, False),  # face down but seeing ahead: crawling
        (1.4, 1.50, 2.50, True),  # face up
        (1.4, 0.30, 2.50, False),
        (0.0, 0.05, 0.10, False),  # upright, nose to a wall
        (0.0, 1.50, 2.50, False),
        (-1.4, float("nan"), float("nan"), False),
    ],
)
def test_the_papers_fall_check(pitch, nearest, farthest, fallen):
    frame = Frame(0.0, {}, nearest=nearest, farthest=farthest)
    assert depth_confirms_fall(pitch, frame, Settings()) == fallen
