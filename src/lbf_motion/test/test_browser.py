"""The editor in a real browser."""

import shutil
import threading
import time
from contextlib import closing, contextmanager

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from lbf_motion.editor.app import Editor
from lbf_motion.editor.editing import Editing
from lbf_skills.catalogue import SHIPPED, load_catalogue

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on PATH")]


@contextmanager
def editor_for(path):
    editing, over = Editing(path, load_catalogue(path.parent)[path.stem]), threading.Event()
    with closing(Editor(editing)) as editor:

        def serve():
            while not over.is_set():
                editor.step()

        (thread := threading.Thread(target=serve)).start()
        try:
            yield editing, editor
        finally:
            over.set()
            thread.join()


@contextmanager
def browser(size=(900, 640)):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        chromium = driver.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        context = chromium.new_context(viewport=dict(zip(("width", "height"), size, strict=True)))
        context.set_default_timeout(90_000)
        yield context
        chromium.close()


def visit(context, editor):
    page = context.new_page()
    page.goto(editor.scene.url)
    page.get_by_text("touching:").wait_for()
    return page


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def on_screen(page, editor, point):
    camera = list(editor.scene.server.get_clients().values())[-1].camera
    canvas = page.locator("canvas").first.bounding_box()
    x, y, z = (
        Rotation.from_quat(camera.wxyz, scalar_first=True).inv().apply(point - camera.position)
    )
    focal = canvas["height"] / 2 / np.tan(camera.fov / 2)
    middle = canvas["x"] + canvas["width"] / 2, canvas["y"] + canvas["height"] / 2
    return middle[0] + focal * x / z, middle[1] + focal * y / z


def hand(editing, side):
    return editing.solver.limbs(editing.pose.qpos)[f"{side}_hand"].translation()


def drag_along_handle(page, editor, part, metres):
    """By the arrow of the handle's own x axis."""
    handle = editor.scene.handles[part]
    axis = Rotation.from_quat(handle.wxyz, scalar_first=True).apply([1, 0, 0])
    grip = handle.position + 0.06 * axis
    page.mouse.move(*on_screen(page, editor, grip))
    page.mouse.down()
    page.mouse.move(*on_screen(page, editor, grip + metres * axis), steps=3)
    page.mouse.up()
    return metres * axis


def test_move_a_hand_mirror_add_play_save_and_reopen(tmp_path):
    path = shutil.copy(SHIPPED / "get_down.yaml", tmp_path / "bow.yaml")
    typed = path.read_text()

    def press(name):
        page.get_by_role("button", name=name, exact=True).click()

    with browser() as context:
        with editor_for(path) as (editing, editor):
            page = visit(context, editor)
            press("Next")
            until(lambda: editing.now.selected == 1)
            page.wait_for_timeout(1500)  # for the handles to be drawn there
            wanted = hand(editing, "right") + drag_along_handle(page, editor, "right_hand", 0.04)
            until(lambda: np.abs(hand(editing, "right") - wanted).max() < 0.004)
            press("Right to left")
            until(lambda: np.abs(hand(editing, "left") * [1, -1, 1] - wanted).max() < 0.005)

            page.close()
            page = visit(context, editor)
            page.get_by_text("not saved").wait_for()
            assert path.read_text() == typed
            press("Add")
            until(lambda: len(editing.now.poses) == 6)
            press("Run")
            page.get_by_text("open loop:").wait_for()
            press("Save")
            page.get_by_text("saved", exact=True).wait_for()
            page.close()

        assert path.read_text().startswith(typed[: typed.index("  - time: 0.8")])
        with editor_for(path) as (editing, editor):
            page = visit(context, editor)
            page.get_by_text("saved", exact=True).wait_for()
            editing.select(2)
            assert [k.time for k in editing.now.skill.keyframes] == [0, 0.8, 1.3, 1.9, 2.3, 2.6]
            assert hand(editing, "right") == pytest.approx(wanted, abs=0.005)
