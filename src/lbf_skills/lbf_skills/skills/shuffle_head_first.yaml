# For when there is no room to roll over: three pushes of the heels and arms, all under 0.24 m.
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
  - time: 0.4
    name: gather
    torso: {x: -0.01, pitch_deg: -93}
    joints: {hip_pitch: -0.45, knee: 1.6, ankle_pitch: -0.14, shoulder_pitch: 0.48,
             shoulder_roll: -0.04, elbow_roll: -0.5, wrist_pitch: -1.6}
  - time: 0.8
    name: press
    torso: {x: -0.03, pitch_deg: -92}
    joints: {hip_pitch: -0.32, knee: 1.46, ankle_pitch: -1.07, shoulder_pitch: 1.22,
             shoulder_roll: 0.53, elbow_roll: -2.1, wrist_pitch: -1.76}
  - time: 1.2
    name: push
    torso: {x: -0.05, pitch_deg: -87}
    joints: {hip_pitch: -0.16, knee: 0.59, ankle_pitch: 0.15, shoulder_pitch: 0.25,
             shoulder_roll: -0.39, elbow_roll: -0.7, wrist_pitch: 0.81}
  - time: 1.6
    name: swing
    torso: {x: -0.05, pitch_deg: -82}
    joints: {hip_pitch: -0.57, knee: 1.28, ankle_pitch: -0.15, shoulder_pitch: 1.63,
             shoulder_roll: -0.32, elbow_roll: -0.92, wrist_pitch: -0.53}
  - {time: 2.0, like: gather, torso: {x: -0.09}}
  - {time: 2.4, like: press, torso: {x: -0.11}}
  - {time: 2.8, like: push, torso: {x: -0.13}}
  - {time: 3.2, like: swing, torso: {x: -0.13}}
  - {time: 3.6, like: gather, torso: {x: -0.17}}
  - {time: 4.0, like: press, torso: {x: -0.18}}
  - {time: 4.4, like: push, torso: {x: -0.21}}
  - {time: 4.8, like: swing, torso: {x: -0.21}}
  - {time: 5.2, name: done, like: lying, torso: {x: -0.23}}
  - {time: 5.5, like: done}
