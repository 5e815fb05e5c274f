"""An editor, and a real browser to work it with."""

import shutil
import threading
import time
from contextlib import closing, contextmanager

import numpy as np
from editors import opened
from playwright.sync_api import expect, sync_playwright
from scipy.spatial.transform import Rotation

from lbf_motion.editor.app import QUIET, Editor

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
# Without a GPU, the scene's pixels take most of the time. Picking a handle needs none of them.
NO_DRAWING = """for (const call of ["Arrays", "Elements", "ArraysInstanced", "ElementsInstanced"])
  WebGL2RenderingContext.prototype["draw" + call] = () => {};
for (const call of ["clear", "blitFramebuffer"]) WebGL2RenderingContext.prototype[call] = () => {};
"""


@contextmanager
def browser():
    with sync_playwright() as driver:
        chromium = driver.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        size = {"width": 1366, "height": 650}
        context = chromium.new_context(viewport=size, device_scale_factor=0.25)
        context.add_init_script(NO_DRAWING)
        context.set_default_timeout(90_000)
        yield context
        chromium.close()


@contextmanager
def editor_for(context, path, text=None):
    """Yields the editor's state, the editor, and its page."""
    over = threading.Event()
    with closing(opened(path, text)) as editing, closing(Editor(editing)) as editor:

        def serve():
            while not over.is_set():
                editor.step()

        (thread := threading.Thread(target=serve)).start()
        try:
            with closing(context.new_page()) as page:
                page.goto(editor.scene.server.url)
                says(page, "touching:")
                yield editing, editor, page
        finally:
            over.set()
            thread.join()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def says(page, text):
    expect(page.get_by_role("status")).to_contain_text(text, timeout=90_000)


def field(page, label):
    """The box to type in, which for a slider stands beside it."""
    return page.locator(
        f"xpath=//label[.='{label}']/../../..//input[@type!='hidden' or not(@type)]"
    ).locator("visible=true")


def type_slowly(box, text):
    """Over what is there, and so slowly that the editor applies each key's result."""
    box.select_text()
    box.press_sequentially(text, delay=1000 * QUIET + 300)


def save(page):
    press(page, "Save")
    page.get_by_text("saved", exact=True).wait_for()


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


def place(editing, limb):
    return editing.solver.limbs(editing.pose.qpos)[limb].translation()


def drag_along_handle(page, editor, part, metres):
    """By the arrow of the handle's own x axis."""
    page.wait_for_timeout(1500)  # for the handle to be drawn where it now is
    handle = editor.scene.handles[part]
    axis = Rotation.from_quat(handle.wxyz, scalar_first=True).apply([1, 0, 0])
    grip = handle.position + 0.06 * axis
    page.mouse.move(*on_screen(page, editor, grip))
    page.mouse.down()
    page.mouse.move(*on_screen(page, editor, grip + metres * axis), steps=3)
    page.mouse.up()
    return metres * axis
