import pytest

from lbf_eval.best_route import best_seconds
from lbf_skills.catalogue import load_catalogue


def test_the_best_route_is_straight_on_open_floor_and_goes_round_what_is_high(tmp_path):
    def metres(*obstacles):
        text = f"start: {{at: [0, 0]}}\ngoal: {{at: [2, 1]}}\nobstacles: {list(obstacles)}"
        (course := tmp_path / "room.yaml").write_text(text)
        seconds = best_seconds({"course": str(course)})
        return seconds and seconds * load_catalogue()["walk"].gait.cruise

    screen = {"type": "box", "at": [1, 0.5], "length": 0.05, "height": 1}
    assert metres() == pytest.approx(5**0.5 - 0.25, rel=0.09)
    assert 2.6 < metres(screen | {"width": 2}) < 3.8
    assert metres(screen | {"width": 40}) is None


def test_a_crossing_adds_its_time_and_a_line_has_no_best_route():
    assert 15 < best_seconds({"course": "corridor:table", "seed": 1}) < 60
    assert best_seconds({"course": "wall"}) is None
