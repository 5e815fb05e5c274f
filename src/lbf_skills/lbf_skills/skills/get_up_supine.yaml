# The left arm and leg push the robot onto its right side, then swing across and tip it over.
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
             left_shoulder_pitch: 0.5, left_elbow_roll: -1.2, hip_pitch: -0.9, knee: 0.6}
    torso: {roll_deg: -15}
  - time: 1.4
    name: on_the_side
    torso: {y: -0.1, roll_deg: -80}
    joints: {left_shoulder_pitch: 1.4, left_elbow_roll: 0.0, left_hip_pitch: -1.2, right_hip_pitch: 0.0,
             right_knee: 0.2}
  - time: 2.0
    name: tipping
    torso: {y: -0.17, roll_deg: -125}
    joints: {left_shoulder_pitch: -0.3, left_hip_pitch: -0.6, right_shoulder_pitch: 0.5,
             right_hip_pitch: 0.5}
  - time: 2.6
    name: over
    torso: {y: -0.26, roll_deg: -180}
    joints: {shoulder_pitch: 0.3, hip_pitch: 0.0, knee: 0.2}
  - {time: 3.0, like: over}
