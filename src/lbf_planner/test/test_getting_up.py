"""The planner after a fall, with a policy whose every recovery fails."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np

from lbf_planner.falls import confines
from lbf_planner.inputs import Pose2D, RobotState, Settings
from lbf_planner.planner import MOST_RECOVERIES, Planner, State
from lbf_planner.repertoire import Repertoire
from lbf_planner.surroundings import Surroundings
from lbf_skills.catalogue import load_catalogue
from lbf_skills.poses import attitude_of


def test_it_waits_out_the_bracing_then_tries_each_way_up_and_at_last_says_that_none_works():
    can, here = Repertoire(load_catalogue()), Pose2D(0.0, 0.0, 0.0)
    planner = Planner(can, Settings(), Surroundings(can, Settings()), here)
    bracing = planner.tick(RobotState(1.0, here, still=False, tilt_error=0.3))
    assert (planner.state, bracing.start, bracing.halted) == (State.RECOVER, "", "")
    lying = RobotState(4.0, here, attitude_of(0, 90, 0).as_matrix(), pose="prone", goal="failed")
    starts = [planner.tick(replace(lying, time=4.0 + i)).start for i in range(MOST_RECOVERIES)]
    assert starts == ["get_up_prone", "prone_to_low_crawl"] * (MOST_RECOVERIES // 2)
    assert "cannot work its way clear" in planner.tick(replace(lying, time=20.0)).halted


def test_walls_leave_no_headroom_and_a_table_leaves_its_clearance():
    floor, headroom = np.full((40, 40), 0.1), np.full((40, 40), np.inf)
    floor[:3], floor[20], headroom[30:] = 0.5, np.nan, 0.25
    survey = SimpleNamespace(floor=floor, ground=0.1, headroom=headroom, roofed=headroom < 0.6)
    survey.points = lambda cells: cells * 0.02
    cells = confines(survey, Pose2D(0.4, 0.4, 1.0))
    assert {(x > 0, room) for x, _, room in cells} == {(False, 0.0), (True, 0.25)}
    assert len(cells) == 13 * 40
