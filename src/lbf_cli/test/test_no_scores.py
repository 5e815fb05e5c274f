import shlex
from argparse import ArgumentParser

from lbf_cli import sim
from lbf_cli.eval_courses import replay_command
from lbf_cli.flags import given
from lbf_eval.course_runs import Run
from lbf_eval.simulation import open_simulation
from lbf_sim.report import NO_SCORES, verdict
from lbf_sim.settings import Settings


def test_the_flag_reaches_the_planner_the_report_and_the_command_that_repeats_the_run():
    settings = {"no_scores": True, "cameras": "off", "time_limit": 0.1}
    with open_simulation(settings) as graph:
        bridge = graph.nodes["bridge"]
        graph.spin_until(lambda: bridge.report)
        assert graph.nodes["planner"].setting("use_scores") is False
    assert bridge.report["no_scores"] and NO_SCORES in verdict(bridge.report)
    sim.add_arguments(parser := ArgumentParser())
    flags = shlex.split(replay_command(Run(settings, False, bridge.report)))[2:]
    assert given(parser.parse_args(flags), Settings, sim.FLAGS) == settings
