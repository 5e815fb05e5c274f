"""The run's page in a real browser."""

import math
from contextlib import closing, contextmanager

import browsing
import numpy as np
import pytest
from browsing import CHROMIUM, until
from scipy.spatial.transform import Rotation

from lbf_eval.simulation import open_simulation, simulate
from lbf_viewer.loading import load_run
from lbf_viewer.page import Page

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on PATH")]
QUICK = {"cameras": "truth", "depth_rate": 4.0, "quiet": True}
# Five frames a second are enough, and each costs time even with nothing drawn.
FEW_FRAMES = """
window.requestAnimationFrame = draw => setTimeout(() => draw(performance.now()), 200)
window.cancelAnimationFrame = clearTimeout
"""


@pytest.fixture(scope="module")
def browser():
    with browsing.browser() as context:
        context.add_init_script(FEW_FRAMES)
        yield context


@contextmanager
def visiting(browser, page):
    with closing(browser.new_page()) as tab:
        tab.goto(page.server.url)
        tab.locator(".timeline").wait_for()
        yield tab


def shows(tab, selector, text):
    tab.locator(selector, has_text=text).wait_for()


def on_screen(tab, page, point):
    """Of a point in the world."""
    (view,), canvas = page.views.values(), tab.locator("canvas").first.bounding_box()
    camera = view._client.camera
    towards = point + view.scene._world.position - camera.position
    x, y, z = Rotation.from_quat(camera.wxyz, scalar_first=True).inv().apply(towards)
    focal = canvas["height"] / 2 / np.tan(camera.fov / 2)
    return canvas["width"] / 2 + focal * x / z, canvas["height"] / 2 + focal * y / z


def test_scrub_back_to_a_fall(browser, tmp_path):
    settings = {**QUICK, "course": "wall", "push_time": 0.6, "time_limit": 2.6}
    fall = simulate(settings, log=tmp_path / "log")["events"][0]
    with closing(Page(load_run(tmp_path / "log"), port=0)) as page, visiting(browser, page) as tab:
        shows(tab, ".status", "Not finished")
        shows(tab, ".now", fall["cause"])  # it opens at the cause
        (view,), tabs = page.views.values(), tab.get_by_role("tab", name="Joints")
        place, band = tabs.bounding_box(), tab.locator(".timeline").bounding_box()
        assert place["y"] + 150 < tab.viewport_size["height"]

        tab.mouse.click(band["x"] + 0.1 * band["width"], band["y"] + band["height"] - 8)
        shows(tab, ".now h2", "walk")
        assert view.scene._figure._torso.position[2] > 0.29
        assert tabs.bounding_box() == place  # nothing jumps

        mark = tab.locator(".timeline .fall").bounding_box()
        tab.mouse.down()
        tab.mouse.move(mark["x"] + 30, band["y"] + band["height"] - 8)
        tab.mouse.up()
        shows(tab, ".now h2", "fallen")
        assert view.scene._figure._torso.position[2] < 0.2
        tab.get_by_role("button", name="Previous").click()
        until(lambda: page.player.time <= fall["time"])
        before = page.player.time
        tab.keyboard.press("ArrowRight")
        until(lambda: page.player.time == pytest.approx(before + 0.04))
        tabs.click()
        shows(tab, ".legend", "load")


def test_a_click_sets_a_goal_and_the_verdict_outlasts_a_reload(browser, tmp_path):
    (room := tmp_path / "room.yaml").write_text(
        "start: {at: [1, 1], yaw_deg: 90}\ngoal: {at: [1, 5]}\n"
        "obstacles: [{type: cylinder, at: [3, 3], radius: 0.1, height: 0.5}]"
    )
    wanted, settings = np.array([0.55, 1.55, 0.0]), {**QUICK, "course": str(room), "view": True}
    with open_simulation(settings) as graph:
        bridge, page = graph.nodes["bridge"], graph.nodes["viewer"].page
        graph.spin_until(lambda: bridge.world.time > 0.5)
        with visiting(browser, page) as tab:
            shows(tab, ".status", "Click the floor")
            tab.wait_for_timeout(1000)  # for the camera to come to rest
            tab.mouse.click(*on_screen(tab, page, wanted))
            graph.spin_until(lambda: bridge.report is not None)
            graph.spin_until(lambda: graph.nodes["viewer"].concluded)
            assert math.dist(bridge.world.referee.goal.at, wanted[:2]) < 0.05
            assert math.dist(bridge.world.qpos[:2], wanted[:2]) < 0.3
            shows(tab, ".status", "Reached the goal")
            tab.reload()
            shows(tab, ".status h1", "Finished")
        with visiting(browser, page) as late:
            shows(late, ".status h1", "Finished")
            shows(late, ".timeline", "walk")
