"""What the editor's tests share."""

from pathlib import Path

from lbf_motion.editor.editing import Editing
from lbf_skills.catalogue import load_catalogue

CART = Path(__file__).parents[3] / "examples/cart/cart_exit.yaml"
GET_UP = """\
# Rock back from the hands onto the feet, then rise from the squat.
version: 1
kind: manual
start: crawling
end: standing

keyframes:
  - {time: 0.0, name: rest, pose: crawling}
  - {time: 0.2, like: rest}
  - time: 0.55
    name: rocked_back
    torso: {pitch_deg: 70}
    balance: {x: -0.005}
    feet: {}
    hands: {}
  - time: 1.0
    name: squat
    torso: {z: 0.185, pitch_deg: 52}
    balance: {x: -0.08}
    feet: {}
    joints: {shoulder_pitch: -0.2, shoulder_roll: 0.2, elbow_roll: -0.5, wrist_pitch: -0.6}
  - {time: 1.9, name: up, pose: standing, feet: {}}
  - {time: 2.3, like: up}
"""
# As saved on Windows, with a line that begins with a minus sign and is no keyframe.
WAVE = """\
version: 1
kind: manual
start: standing
end: standing
keyframes:
  - {time: 0.0, name: tall, pose: standing}  # first
  - time: 2  # no hurry
    joints: {right_shoulder_pitch:
             -0.8}
  - {time: 3.0, name: last, pose: standing, feet: {}}
""".replace("\n", "\r\n")


def opened(path, text=None):
    if text:
        path.write_bytes(text.encode())
    return Editing(path, load_catalogue(path.parent)[path.stem])


def reopened(editing):
    editing.close()
    return opened(editing.storage.path)


def files_in(folder):
    return {file.name: file.read_bytes().decode() for file in folder.iterdir()}
