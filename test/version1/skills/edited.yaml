version: 1
kind: manual
start: standing
end: standing

interpolation: linear
keyframes:
  - {time: 0.0, name: rest, pose: standing}
  - time: 0.5
    name: 1e3
    torso: {x: 0.0, y: 0.0, z: 0.3101}
    left_foot: {}
    right_foot: {}
    left_hand: {x: 0.0717, z: 0.2758}
    joints: {ankle_pitch: -0.289, left_shoulder_pitch: 0.372, left_shoulder_roll: 0.114, left_shoulder_yaw: 1.584,
      left_elbow_roll: -1.239, left_elbow_yaw: -1.538, left_wrist_pitch: -0.703, left_wrist_roll: -0.007}
  - {time: 1.5, pose: standing, feet: {}}
