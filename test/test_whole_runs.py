"""The chair course from start to finish, and that how it is run changes nothing."""

import json
import os
import signal
import subprocess
import sys
from contextlib import ExitStack
from itertools import groupby
from pathlib import Path
from uuid import uuid4

import pytest
from ament_index_python import get_package_prefix
from runs import (
    SEED,
    TIMEOUT,
    UNCHECKED,
    VERSION_1,
    assert_same_as_reference,
    lbf,
    reference,
    running,
    simulate,
)

from lbf_bringup.graph import AUTONOMY, BRIDGE, process_environment, simulation_parameters

pytestmark = pytest.mark.slow


def test_the_robot_crawls_under_the_chair_and_walks_on():
    report = reference()
    assert (report["exit_code"], report["finished"], report["falls"]) == (0, True, 0)
    assert [(item["type"], item["cleared"]) for item in report["obstacles"]] == [("chair", True)]
    skills = [run["name"] for run in report["skills"]]
    assert skills == ["walk", "get_down", "crawl", "get_up", "walk"]
    assert all(skill in report["output"] for skill in skills)


def test_a_report_holds_all_that_version_1_did():
    old, new = json.loads((VERSION_1 / "report.json").read_text()), reference()
    for was, now in [(old, new), *((old[k][0], new[k][0]) for k in ("obstacles", "skills"))]:
        assert all(was[key] is None or type(now[key]) is type(was[key]) for key in was)
        assert was.keys() <= now.keys()


def test_by_default_it_runs_the_papers_first_course(tmp_path):
    ran = lbf("sim", "--json", "report.json", cwd=tmp_path)
    report = json.loads((tmp_path / "report.json").read_text())
    assert (ran.returncode, report["finished"], report["falls"]) == (0, True, 0)
    assert [item["type"] for item in report["obstacles"]] == ["chair", "wall", "platform", "stairs"]
    skills = [run["name"] for run in report["skills"]]
    # Which gait it uses on all fours depends on what it measures.
    gaits = ("walk", "crawl", "climb_stairs", "get_low", "low_crawl", "rise_to_crawl")
    assert [name for name in skills if name not in gaits] == [
        *("get_down", "get_up", "climb_wall", "climb_platform", "rotate", "descend_platform"),
        *("get_down", "get_up"),
    ]
    assert "climb_stairs" in skills[skills.index("descend_platform") :]


def test_it_finds_its_goal_in_a_room_over_both_barriers(tmp_path):
    flags = ["--course", "room", "--seed", 19, "--cameras", "truth", "--depth-rate", 5]
    ran = lbf("sim", "--json", "report.json", *flags, cwd=tmp_path)
    report = json.loads((tmp_path / "report.json").read_text())
    assert (ran.returncode, report["finished"], report["falls"]) == (0, True, 0), ran.stdout
    walking = [walks for walks, _ in groupby(run["name"] == "walk" for run in report["skills"])]
    assert walking == [True, False, True, False, True], ran.stdout


def test_a_fall_does_not_stop_it(tmp_path):
    flags = ["--course", "chair", "--push", 0.6, "--seed", 21]  # it is pushed along its line
    ran = lbf("sim", "--json", "report.json", *flags, cwd=tmp_path)
    report = json.loads((tmp_path / "report.json").read_text())
    assert (ran.returncode, report["finished"], report["falls"]) == (0, True, 1)
    assert "get_up_prone" in [run["name"] for run in report["skills"]]


@pytest.mark.parametrize(
    ("obstacle", "reason"),
    [
        ("{type: wall, height: 0.3}", "something is in the way"),
        ("{type: chair, height: 0.2}", "something is in the way"),
        ("{type: drop}", "the floor drops by 0."),
    ],
)
def test_it_stops_before_what_it_cannot_cross_and_says_why(tmp_path, obstacle, reason):
    (tmp_path / "course.yaml").write_text(f"obstacles: [{obstacle}]")
    ran = lbf("sim", "--course", "course.yaml", cwd=tmp_path)
    output = " ".join(ran.stdout.split())
    assert ran.returncode == 1
    assert reason in output and "no skill crosses it; no falls" in output


@pytest.mark.thorough
def test_cpu_load_changes_nothing():
    with ExitStack() as stack:
        for _ in os.sched_getaffinity(0):
            busy = f"import signal; signal.alarm({TIMEOUT})\nwhile True: pass"
            stack.enter_context(running([sys.executable, "-c", busy]))
        report = simulate()
    assert_same_as_reference(report)


def test_a_process_for_each_node_changes_nothing(tmp_path):
    namespace, report = f"/test_{uuid4().hex}", tmp_path / "report.json"
    environment = os.environ | process_environment() | UNCHECKED

    def start(entry, *arguments):
        program = Path(get_package_prefix(entry.package), "lib", entry.package, entry.name)
        shared = ["--params-file", simulation_parameters(), "--remap", f"__ns:={namespace}"]
        command = [program, "--ros-args", *shared, *arguments]
        return stack.enter_context(running(command, env=environment, stderr=subprocess.PIPE))

    with ExitStack() as stack:
        # The bridge first: it has to wait for the others.
        bridge = start(
            BRIDGE, "-p", f"seed:={SEED}", "-p", f"json:={report}", "-p", "course:=chair"
        )
        others = [start(entry) for entry in AUTONOMY]
        assert bridge.communicate(timeout=TIMEOUT)[1] == ""
        assert bridge.returncode == reference()["exit_code"]
        for process in others:
            process.send_signal(signal.SIGINT)
        for process in others:
            assert process.communicate(timeout=20)[1] == ""
            assert process.returncode == 0
    assert_same_as_reference(json.loads(report.read_text()))
