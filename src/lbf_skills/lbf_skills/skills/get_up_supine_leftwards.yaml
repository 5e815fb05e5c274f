# `get_up_supine`, over the left side. The shipped policy is the mirror image of that skill's.
version: 1
kind: recovery
start: supine
end: prone
training: {steps: 3_500_000}

keyframes:
  - {time: 0.0, pose: supine}
  - time: 0.6
    name: gathered
    joints: {shoulder_pitch: 0.0, shoulder_roll: 0.0, elbow_roll: 0.0, wrist_pitch: 0.0,
             right_shoulder_pitch: 0.5, right_elbow_roll: -1.2, hip_pitch: -0.9, knee: 0.6}
    torso: {roll_deg: 15}
  - time: 1.4
    name: on_the_side
    torso: {y: 0.1, roll_deg: 80}
    joints: {right_shoulder_pitch: 1.4, right_elbow_roll: 0.0, right_hip_pitch: -1.2, left_hip_pitch: 0.0,
             left_knee: 0.2}
  - time: 2.0
    name: tipping
    torso: {y: 0.17, roll_deg: 125}
    joints: {right_shoulder_pitch: -0.3, right_hip_pitch: -0.6, left_shoulder_pitch: 0.5,
             left_hip_pitch: 0.5}
  - time: 2.6
    name: over
    torso: {y: 0.26, roll_deg: 180}
    joints: {shoulder_pitch: 0.3, hip_pitch: 0.0, knee: 0.2}
  - {time: 3.0, like: over}
