# For when there is no room to roll over: two strokes of the elbows, all under 0.24 m.
# The keyframes were tuned by a cross-entropy search, and the shipped policy only plays them.
version: 1
kind: recovery
start: supine
end: supine
training: {steps: 500_000}

keyframes:
  - time: 0.0
    name: lying
    pose: supine
    joints: {neck_pitch: 0.6, shoulder_roll: 0.15}
  - time: 0.5
    name: reach
    torso: {x: 0.01, pitch_deg: -81}
    joints: {neck_pitch: 0.3, hip_pitch: -0.29, hip_roll: 0.15, knee: 0.41, ankle_pitch: -0.56,
             shoulder_pitch: 0.62, shoulder_roll: 0.2, elbow_roll: -1.76, wrist_pitch: -0.58}
  - time: 1.0
    name: press
    torso: {x: 0.1, pitch_deg: -83}
    joints: {hip_pitch: -0.4, knee: 1.01, ankle_pitch: -0.15, shoulder_pitch: 1.69,
             shoulder_roll: 0.1, elbow_roll: -2.05, wrist_pitch: -1.61}
  - time: 1.5
    name: pull
    torso: {x: 0.23, pitch_deg: -87}
    joints: {hip_pitch: -0.51, knee: 1.15, ankle_pitch: -0.85, shoulder_pitch: 3.1,
             shoulder_roll: 0.7, elbow_roll: -2.12, wrist_pitch: -1.29}
  - time: 2.0
    name: swing
    torso: {x: 0.23, pitch_deg: -84}
    joints: {hip_pitch: -0.71, knee: 1.39, ankle_pitch: -0.62, shoulder_pitch: 1.17,
             shoulder_roll: 1.47, elbow_roll: -2.07, wrist_pitch: -0.79}
  - {time: 2.5, like: reach, torso: {x: 0.23}}
  - {time: 3.0, like: press, torso: {x: 0.31}}
  - {time: 3.5, like: pull, torso: {x: 0.45}}
  - {time: 4.0, like: swing, torso: {x: 0.45}}
  - {time: 4.5, name: done, like: lying, torso: {x: 0.44}}
  - {time: 4.8, like: done}
