# The hands go down behind the wall, then each leg swings out sideways and over. Nothing rests on
# the wall, so its height hardly matters.
version: 1
kind: terrain
start: standing
end: standing
entry: {edge: near, distance: [0.055, 0.085], offset: 0.06, angle_deg: 5, height: [0.085, 0.145],
        gaze: [0.0, 0.9]}
terrain: {type: wall, height: 0.14}
training: {steps: 10_000_000}

keyframes:
  - {time: 0.0, pose: standing}
  - time: 0.7
    name: reach
    torso: {pitch_deg: 40, z: 0.288}
    balance: {x: -0.015}
    feet: {}
    joints: {neck_pitch: -0.3, shoulder_pitch: -1.9, elbow_roll: -0.2, wrist_pitch: 0.0}
  - time: 1.5
    name: elbows_over
    torso: {pitch_deg: 88, z: 0.228}
    balance: {x: 0.025}
    feet: {}
    joints: {neck_pitch: -0.55, shoulder_pitch: -2.95, elbow_roll: 0.6, wrist_pitch: 0.3}
  - time: 2.0
    name: hands_down
    torso: {x: 0.04, z: 0.205, pitch_deg: 99}
    feet: {}
    hands: {x: 0.205, y: 0.11, z: 0.0, pitch_deg: 0}
    joints: {shoulder_pitch: -2.4, elbow_roll: 0.6, wrist_pitch: 0.1}
  - {time: 2.4, torso: {x: 0.1, y: 0.015, z: 0.205, pitch_deg: 94}, feet: {}, hands: {}}
  - {time: 2.65, torso: {x: 0.11, z: 0.205}, feet: {}, left_hand: {}, right_hand: {x: 0.265, z: 0.025}}
  - time: 2.9
    torso: {x: 0.13, y: 0.0, z: 0.198}
    feet: {}
    left_hand: {}
    right_hand: {x: 0.31, y: -0.115, z: 0.0}
  - {time: 3.2, torso: {x: 0.145, y: -0.015, z: 0.198}, feet: {}, right_hand: {}, left_hand: {x: 0.26, z: 0.025}}
  - time: 3.45
    name: bridge
    torso: {x: 0.17, y: -0.015, z: 0.195, pitch_deg: 93}
    feet: {}
    right_hand: {}
    left_hand: {x: 0.32, y: 0.115, z: 0.0}
  - time: 3.9
    name: left_leg_back
    torso: {x: 0.17, y: -0.025, z: 0.195, roll_deg: 6}
    hands: {}
    right_foot: {}
    joints: {left_hip_pitch: -0.1, left_hip_roll: 0.9, left_knee: 0.3, left_ankle_pitch: 0.6}
  - time: 4.3
    name: left_leg_out
    torso: {x: 0.175, y: -0.03, z: 0.195, roll_deg: 10}
    hands: {}
    right_foot: {}
    joints: {left_hip_pitch: -1.2, left_hip_roll: 1.5, left_knee: 0.1}
  - time: 4.7
    name: left_leg_over
    torso: {x: 0.18, y: -0.03, z: 0.195}
    hands: {}
    right_foot: {}
    joints: {left_hip_pitch: -2.33, left_hip_roll: 1.25, left_knee: 0.0}
  - time: 5.0
    torso: {x: 0.18, y: -0.025, z: 0.195, pitch_deg: 90, roll_deg: 6}
    hands: {}
    right_foot: {}
    joints: {left_hip_roll: 0.7, left_knee: 0.2, left_ankle_pitch: 0.3}
  - time: 5.4
    name: left_foot_down
    torso: {x: 0.18, y: -0.01, z: 0.195, pitch_deg: 90, roll_deg: 0}
    hands: {}
    right_foot: {}
    left_foot: {x: 0.21, y: 0.055, z: 0.0, pitch_deg: 0}
    joints: {left_hip_roll: 0.2, left_knee: 0.9}
  - time: 6.0
    name: right_leg_back
    torso: {x: 0.225, y: 0.035, z: 0.205, pitch_deg: 92, roll_deg: -6}
    hands: {}
    left_foot: {}
    joints: {right_hip_pitch: -0.1, right_hip_roll: 0.9, right_knee: 0.3, right_ankle_pitch: 0.6}
  - time: 6.4
    name: right_leg_out
    torso: {x: 0.23, y: 0.045, z: 0.205, roll_deg: -10}
    hands: {}
    left_foot: {}
    joints: {right_hip_pitch: -1.2, right_hip_roll: 1.5, right_knee: 0.1}
  - time: 6.8
    name: right_leg_over
    torso: {x: 0.23, y: 0.045, z: 0.205}
    hands: {}
    left_foot: {}
    joints: {right_hip_pitch: -2.2, right_hip_roll: 1.1, right_knee: 0.3}
  - time: 7.4
    name: right_foot_down
    torso: {x: 0.23, y: 0.025, z: 0.205, pitch_deg: 88, roll_deg: 0}
    hands: {}
    left_foot: {}
    right_foot: {x: 0.21, y: -0.025, z: 0.0, pitch_deg: 0}
    joints: {right_hip_roll: 0.0, right_knee: 0.9}
  - {time: 7.8, torso: {y: 0.015, pitch_deg: 80}, balance: {x: 0.26}, hands: {}, feet: {}}
  - time: 8.5
    name: squat
    torso: {z: 0.235, pitch_deg: 60}
    balance: {x: 0.21}
    feet: {}
    joints: {shoulder_pitch: -0.5, shoulder_roll: 0.3, shoulder_yaw: 1.57, elbow_roll: -0.4,
             elbow_yaw: -1.57, wrist_pitch: -0.6}
  - {time: 9.6, name: up, pose: standing, feet: {}}
  - {time: 10.0, like: up}
