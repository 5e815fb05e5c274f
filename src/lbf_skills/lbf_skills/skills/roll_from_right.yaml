# The upper arm and leg reach back, which tips the robot onto its back.
version: 1
kind: recovery
start: right_side
end: supine
training: {steps: 1_000_000}

keyframes:
  # Half way between standing and crawling, since it may have fallen from either.
  - time: 0.0
    pose: right_side
    joints: {hip_pitch: -1.0, knee: 1.0, ankle_pitch: -0.6, shoulder_pitch: -0.4, wrist_pitch: -0.4}
  - time: 0.8
    name: tipping
    torso: {y: -0.05, roll_deg: 125}
    joints: {left_shoulder_pitch: 0.7, left_elbow_roll: -0.2, left_hip_pitch: 0.3, left_knee: 0.5}
  - time: 1.6
    name: over
    torso: {y: -0.12, roll_deg: 180}
    joints: {shoulder_pitch: 0.17, elbow_roll: -0.52, wrist_pitch: -1.22, hip_pitch: -0.09,
             knee: 0.38, ankle_pitch: -0.29}
  - {time: 1.9, like: over}
