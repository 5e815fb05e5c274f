# For when something is behind its back: the upper limbs reach forwards, and tip it onto its chest.
# The keyframes were tuned by a cross-entropy search, and the shipped policy only plays them.
version: 1
kind: recovery
start: right_side
end: prone
training: {steps: 500_000}

keyframes:
  - time: 0.0
    name: lying
    pose: right_side
    joints: {hip_pitch: -1, knee: 0.7, shoulder_pitch: -0.4, wrist_pitch: -0.4}
  - time: 0.5
    name: reaching
    torso: {x: 0, pitch_deg: 84, y: -0.02, yaw_deg: -38, roll_deg: 88}
    joints: {neck_pitch: 0.3, waist_yaw: 0.6, left_hip_pitch: -1.23, left_hip_roll: 0.15,
             left_knee: 0.44, right_hip_pitch: 0.17, right_hip_roll: -0.4, right_knee: 1.14,
             left_shoulder_pitch: -1.35, left_shoulder_roll: -0.11, left_elbow_roll: -0.78,
             wrist_pitch: 0, right_shoulder_pitch: -0.46, right_shoulder_roll: -0.12,
             right_elbow_roll: -0.45}
  - time: 1.2
    name: tipping
    torso: {x: 0.09, pitch_deg: 100, y: 0.01, yaw_deg: -46, roll_deg: 63}
    joints: {neck_pitch: 0, waist_yaw: -0.03, left_hip_pitch: -2.07, left_hip_roll: -0.27,
             left_knee: 0.76, right_hip_pitch: -0.23, right_hip_roll: 0.59, right_knee: 0.32,
             left_shoulder_pitch: -0.5, left_shoulder_roll: 0.17, left_elbow_roll: 0.1,
             right_shoulder_pitch: 1.2, right_shoulder_roll: 0.19, right_elbow_roll: -0.7}
  - time: 1.9
    name: landing
    torso: {x: 0.2, pitch_deg: 93, y: 0.04, yaw_deg: -69, roll_deg: 9}
    joints: {neck_pitch: -0.5, waist_yaw: 0.21, left_hip_pitch: -0.38, left_hip_roll: 0.33,
             left_knee: 0.69, right_hip_pitch: 0.54, right_hip_roll: 0.74, right_knee: 0.23,
             left_shoulder_pitch: -0.27, left_shoulder_roll: -0.22, left_elbow_roll: 0.13,
             wrist_pitch: -1.22, right_shoulder_pitch: 0.92, right_shoulder_roll: 0.16,
             right_elbow_roll: -0.01}
  - time: 2.4
    name: over
    torso: {x: 0.21, pitch_deg: 91, y: 0.04, yaw_deg: -73, roll_deg: 0}
    joints: {waist_yaw: 0, hip_pitch: 0, hip_roll: 0, knee: 0.2, shoulder_pitch: 0.3,
             shoulder_roll: 0.09, elbow_roll: 0}
  - {time: 2.6, like: over}
