"""The editor in a real browser."""

import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import viser
from browsing import (
    CHROMIUM,
    browser,
    drag_along_handle,
    editor_for,
    field,
    place,
    press,
    save,
    says,
    type_slowly,
    until,
)
from editors import CART, WAVE, files_in
from playwright.sync_api import expect

from lbf_cli.main import main

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on PATH")]
CONNECT = """([url, version]) => new Promise((resolve) => {
  const socket = new WebSocket(url.replace("http", "ws"), `viser-v${version}`);
  socket.onmessage = () => resolve("heard it");
  socket.onerror = () => resolve("refused");
})"""


@pytest.fixture(scope="module")
def context():
    with browser() as context:
        yield context


def test_each_kind_of_field_is_left_alone_while_it_is_typed_in(context, tmp_path):
    path = tmp_path / "wave.yaml"
    with editor_for(context, path, WAVE) as (editing, _, page):
        assert page.title() == "wave.yaml - lbf editor"
        press(page, "Next")
        until(lambda: editing.now.selected == 1)
        type_slowly(field(page, "Arrives at, s"), "-1")
        says(page, "at 0.02 s or later")
        type_slowly(field(page, "Arrives at, s"), "0.5")
        type_slowly(field(page, "Name"), "last #2")  # by way of another keyframe's name
        page.get_by_role("tab", name="Joints").click()
        type_slowly(field(page, "shoulder_pitch"), "-0.05")
        type_slowly(field(page, "Time, s"), "1,04")
        says(page, "paused at 1.04 s")
        page.keyboard.press("Backspace")
        page.keyboard.press("Enter")
        says(page, "paused at 1.00 s")
        save(page)
        timed = WAVE.replace("time: 3.0", "time: 1.5").replace("time: 2 ", "time: 0.5 ")
        named = timed.replace("hurry\r\n", 'hurry\r\n    name: "last #2"\r\n')
        turned = named.replace("-0.8}", "-0.8, left_shoulder_pitch: -0.05}")
        assert path.read_bytes().decode() == turned

        field(page, "shoulder_pitch").focus()
        for text in (named, timed, WAVE):  # each value was one edit
            page.keyboard.press("Control+z")
            until(lambda text=text: editing.now.document.content.decode() == text)
        page.keyboard.press("Control+Shift+z")
        until(lambda: editing.now.document.content.decode() == timed)


def test_no_work_is_lost_to_a_save_a_text_editor_or_a_second_editor(context, tmp_path):
    path, theirs = tmp_path / "wave.yaml", WAVE + "# theirs\r\n"
    with editor_for(context, path, WAVE) as (editing, _, page):
        press(page, "Save")
        press(page, "Add")
        page.get_by_text("not saved").wait_for()
        assert path.read_bytes() == WAVE.encode()
        assert main(["motion", "edit", str(path)]) == 2
        mine = editing.now.document.content.decode()
    with editor_for(context, path, theirs) as (editing, _, page):
        says(page, "Redo brings them back")
        press(page, "Redo")
        page.get_by_text("not saved").wait_for()
        save(page)
        says(page, "that version is in wave.yaml.replaced-")
    files = files_in(tmp_path)
    assert files["wave.yaml"] == mine and set(files.values()) == {mine, theirs}


def test_dragging_a_foot_changes_other_keyframes_only_if_they_are_pinned(context, tmp_path):
    path, text = tmp_path / "cart.yaml", CART.read_text()
    head, tail = text[: text.index("  - time: 11.5\n")], text[text.index("  - time: 12\n") :]
    with editor_for(context, path, text) as (editing, editor, page):
        field(page, "Keyframe").click()
        page.get_by_role("option", name="#24 at 11.5 s").click()
        until(lambda: editing.now.selected == 23)
        wanted = place(editing, "right_foot") + drag_along_handle(page, editor, "right_foot", 0.02)
        says(page, "moved too")
        assert place(editing, "right_foot") == pytest.approx(wanted, abs=0.004)
        save(page)
        saved = path.read_text()
        assert saved != text and saved.startswith(head) and saved.endswith(tail)

        press(page, "Undo")
        page.get_by_label("Pin other poses").check()
        until(lambda: editing.pinned)
        before = editing.now
        drag_along_handle(page, editor, "right_foot", 0.02)
        until(lambda: editing.now.document is not before.document)
        later = [
            np.array([editing.solver.corners(p.qpos) for p in v.poses[24:]])
            for v in (before, editing.now)
        ]
        assert later[1] == pytest.approx(later[0], abs=0.004)


def test_previews_and_warnings_are_in_view_and_another_site_sees_nothing(context, tmp_path):
    leaning = WAVE.replace("name: last, pose: standing, feet: {}", "torso: {pitch_deg: 25}")
    text = leaning.replace("-0.8}", "-3.0}").replace("time: 3.0", "time: 2.6")
    with editor_for(context, tmp_path / "wave.yaml", text) as (editing, editor, page):
        handle = editor.scene.handles["torso"]
        page.get_by_role("slider").first.locator("..").click()  # in the middle
        says(page, re.compile(r"paused at 1\.[23]"))
        assert not handle.visible
        press(page, "Next")
        press(page, "R hand")
        says(page, "right_hand is held to a straight line")
        press(page, "✓ R hand")
        until(lambda: not editing.unsaved)

        page.get_by_role("tab", name="Joints").click()
        press(page, "Next")
        press(page, "Hold pose")
        says(page, "held still: fell forward at 0.")
        expect(page.get_by_role("status")).to_be_in_viewport(ratio=1)
        until(lambda: handle.visible)  # at the film's end, with no Stop

        assert page.evaluate(CONNECT, [editor.scene.server.url, viser.__version__]) == "heard it"
        with ThreadingHTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as site:
            threading.Thread(target=site.serve_forever, daemon=True).start()
            page.goto(f"http://127.0.0.1:{site.server_port}")  # its error page will do
            assert page.evaluate(CONNECT, [editor.scene.server.url, viser.__version__]) == "refused"
            site.shutdown()
