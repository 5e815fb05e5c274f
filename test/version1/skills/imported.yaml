version: 1
kind: transition
start: standing
end: standing
interpolation: linear
keyframes:
- time: 0.0
  torso: {x: 0.0, y: 0.0, z: 0.31, yaw_deg: 0.0, pitch_deg: 0.0, roll_deg: 0.0}
  joints: {neck_yaw: 0.0, neck_pitch: 0.0, waist_yaw: 0.0, waist_roll: 0.0, left_hip_pitch: 0.0, left_hip_roll: 0.0,
    left_hip_yaw: 0.0, left_knee: 0.0, left_ankle_pitch: 0.0, left_ankle_roll: 0.0, right_hip_pitch: 0.0,
    right_hip_roll: 0.0, right_hip_yaw: 0.0, right_knee: 0.0, right_ankle_pitch: 0.0, right_ankle_roll: 0.0,
    left_shoulder_pitch: 0.0, left_shoulder_roll: 0.0, left_shoulder_yaw: 0.0, left_elbow_roll: 0.0, left_elbow_yaw: 0.0,
    left_wrist_pitch: 0.0, left_wrist_roll: 0.0, right_shoulder_pitch: 0.0, right_shoulder_roll: 0.0,
    right_shoulder_yaw: 0.0, right_elbow_roll: 0.0, right_elbow_yaw: 0.0, right_wrist_pitch: 0.0, right_wrist_roll: 0.0}
- time: 0.8
  torso: {x: 0.0, y: 0.0, z: 0.31, yaw_deg: 0.0, pitch_deg: 0.0, roll_deg: 0.0}
  joints: {left_knee: 1.0}
- time: 2.0
  torso: {x: 0.0, y: 0.0, z: 0.31, yaw_deg: 0.0, pitch_deg: 0.0, roll_deg: 0.0}
  joints: {left_knee: 0.0}
