# The elbows pass under the chest and the knees come up at the sides, all under 0.24 m.
# The keyframes were tuned by a cross-entropy search, and the shipped policy only plays them.
version: 1
kind: recovery
start: prone
end: low_crawling
training: {steps: 500_000}

keyframes:
  - time: 0.0
    name: lying
    pose: prone
  - time: 0.6
    name: elbows_up
    torso: {x: 0, pitch_deg: 96}
    joints: {neck_pitch: -0.58, hip_pitch: -0.12, hip_roll: -0.05, hip_yaw: -0.2, knee: 0.16,
             ankle_pitch: -0.24, shoulder_pitch: 1.22, shoulder_roll: 0.01, elbow_roll: -1.92,
             wrist_pitch: -1.5}
  - time: 1.2
    name: elbows_under
    torso: {x: 0.03, pitch_deg: 79}
    joints: {hip_pitch: 0.24, hip_roll: 0.18, hip_yaw: 0.16, knee: 0.07, ankle_pitch: -0.03,
             shoulder_pitch: -1.37, shoulder_roll: 0.13, elbow_roll: -2.2, wrist_pitch: -0.14}
  - time: 1.8
    name: on_the_forearms
    torso: {x: -0.16, pitch_deg: 80}
    joints: {hip_pitch: -0.57, hip_roll: 0.68, hip_yaw: 0.29, knee: 1.16, ankle_pitch: -1.26,
             ankle_roll: -1.01, shoulder_pitch: -1.41, shoulder_yaw: 1.59, elbow_roll: -1.97,
             elbow_yaw: -1.55, wrist_pitch: 1.58, wrist_roll: -0.06}
  - time: 2.5
    name: knees_up
    torso: {x: -0.16, pitch_deg: 86}
    joints: {hip_pitch: -2.21, hip_roll: 1.34, hip_yaw: -0.26, knee: 2.02, ankle_pitch: -1.55,
             shoulder_pitch: -1.28, shoulder_roll: 0.37, elbow_roll: -1.76, wrist_pitch: 1.65}
  - {time: 3.0, name: low, pose: low_crawling, torso: {x: -0.14}}
  - {time: 3.2, like: low}
