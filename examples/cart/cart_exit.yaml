# Out of a cart: push up into a squat, lie on the rim, put the hands on the floor, and swing each
# leg over.
version: 1
kind: terrain
start: sitting_forward
end: crawling
then: get_up
entry: {edge: far, distance: [0.258, 0.272], offset: 0.01, angle_deg: 2, height: [0.095, 0.105]}
terrain:
  type: cart
  height: 0.10  # of the tray's floor
  boxes:
    - {x: [0.0, 0.37], y: [-0.195, 0.195], z: [0.0, 0.10]}
    - {x: [0.0, 0.025], y: [-0.195, 0.195], z: [0.10, 0.17]}
    - {x: [0.345, 0.37], y: [-0.195, 0.195], z: [0.10, 0.17]}
    - {x: [0.0, 0.37], y: [0.17, 0.195], z: [0.10, 0.17]}
    - {x: [0.0, 0.37], y: [-0.195, -0.17], z: [0.10, 0.17]}
poses:
  sitting_forward:
    pitch_deg: 14
    tilt_tolerance_deg: 25
    joints: {neck_pitch: 0.5, hip_pitch: -2.15, knee: 0.2, ankle_pitch: -0.3, shoulder_roll: 0.5,
             shoulder_yaw: 1.57, elbow_roll: -1.7, elbow_yaw: -1.57}
    joint_tolerance: {hip_pitch: 0.3, knee: 0.4}
training: {steps: 6_500_000, polish: 500_000, rewards: {action_size: 1.0, impact: 3.0}}

keyframes:
  - {time: 0.0, pose: sitting_forward}
  - time: 0.6
    torso: {x: 0.0, z: 0.092}
    hands: {x: -0.01, y: 0.182, z: 0.1, pitch_deg: 0}
    joints: {neck_pitch: 0.2, shoulder_pitch: 1.2, shoulder_roll: 0.4, elbow_roll: -2.0,
             wrist_pitch: 0.6}
  # The hips cannot lean the trunk far enough to rise, so the hands push from the sides.
  - time: 1.0
    name: hands_on_the_sides
    torso: {x: -0.01, z: 0.094, pitch_deg: 2}
    hands: {x: -0.06, z: 0.068}
    joints: {hip_pitch: -2.0}
  - time: 1.8
    name: feet_tucked
    torso: {x: -0.025, z: 0.123, pitch_deg: -20.5}
    hands: {}
    feet: {x: 0.119, y: 0.042, z: 0.0, pitch_deg: 0}
    joints: {hip_pitch: -2.3, knee: 2.05, hip_roll: 0.0}
  - {time: 2.4, torso: {x: -0.022, z: 0.153, pitch_deg: 1}, hands: {}, feet: {x: 0.092}}
  - time: 3.0
    torso: {x: 0.001, z: 0.165, pitch_deg: 33}
    hands: {x: -0.045, z: 0.07, loose: true}
    feet: {x: 0.049}
  - time: 3.5
    name: squat
    torso: {z: 0.175, pitch_deg: 38}
    balance: {x: 0.036}
    feet: {}
    joints: {shoulder_pitch: 0.0, shoulder_roll: 0.9, shoulder_yaw: 1.57, elbow_roll: -1.4,
             elbow_yaw: -1.57, wrist_pitch: 0.0, wrist_roll: 0.0}
  - time: 4.1
    torso: {z: 0.17, pitch_deg: 50}
    balance: {x: 0.062}
    feet: {}
    hands: {x: 0.225, y: 0.179, z: 0.1, pitch_deg: 0}
    joints: {neck_pitch: -0.55, shoulder_pitch: -0.4, shoulder_roll: 0.4}
  - time: 4.5
    name: leaning
    torso: {x: 0.07, z: 0.17, pitch_deg: 56}
    feet: {}
    hands: {x: 0.25, y: 0.176, z: 0.07}
  # On the belly, both hands are free.
  - {time: 5.4, name: kneeling, torso: {x: 0.15, z: 0.145, pitch_deg: 60}, feet: {}, hands: {}}
  - time: 6.1
    name: belly_on_the_rim
    torso: {x: 0.185, z: 0.098, pitch_deg: 88}
    feet: {x: 0.05}
    hands: {z: 0.078, pitch_deg: 30}
  - time: 6.45
    torso: {x: 0.188, z: 0.095, pitch_deg: 88}
    feet: {}
    hands: {x: 0.28, y: 0.26, z: 0.11, pitch_deg: 15}
  - time: 7.0
    name: arms_wide
    torso: {x: 0.19, z: 0.094, pitch_deg: 88}
    feet: {}
    joints: {shoulder_pitch: -1.5, shoulder_roll: 1.55, shoulder_yaw: 1.57, elbow_roll: -0.3,
             elbow_yaw: -1.57, wrist_pitch: 0.0, wrist_roll: 0.0}
  - time: 7.6
    torso: {x: 0.202, z: 0.097}
    feet: {}
    joints: {shoulder_pitch: -2.85, shoulder_roll: 1.05, elbow_roll: -0.2, wrist_pitch: 0.8}
  - time: 8.2
    name: hands_down
    torso: {x: 0.208, z: 0.095, pitch_deg: 100}
    feet: {}
    hands: {x: 0.405, y: 0.13, z: -0.1, pitch_deg: 0}
    joints: {shoulder_roll: 0.3}
  - {time: 8.55, torso: {x: 0.25, z: 0.11, pitch_deg: 95}, feet: {}, hands: {}}
  # The belly does not slide, so it is lifted forward; then each hand takes a step.
  - time: 8.9
    name: hips_on_the_rim
    torso: {x: 0.295, z: 0.09, pitch_deg: 96}
    feet: {}
    hands: {}
  - time: 9.15
    torso: {x: 0.295, y: -0.025, z: 0.09}
    feet: {}
    right_hand: {}
    left_hand: {x: 0.46, z: -0.05}
  - time: 9.4
    torso: {x: 0.297, y: 0.0, z: 0.09}
    feet: {}
    right_hand: {}
    left_hand: {x: 0.49, z: -0.1}
  - time: 9.65
    torso: {x: 0.297, y: 0.025, z: 0.09}
    feet: {}
    left_hand: {}
    right_hand: {x: 0.46, z: -0.05}
  - time: 9.9
    torso: {x: 0.297, y: 0.0, z: 0.09}
    feet: {}
    left_hand: {}
    right_hand: {x: 0.49, z: -0.1}
  - time: 10.5
    name: bridge
    torso: {x: 0.355, y: -0.02, z: 0.115, pitch_deg: 102}
    feet: {x: 0.09, z: 0.039, pitch_deg: 45}
    hands: {}
  # The waist brings the hip forward, and the leg turns in, to keep the ankle clear of the rim.
  - time: 11
    name: left_leg_back
    torso: {x: 0.36, y: -0.035, z: 0.113, roll_deg: 6}
    hands: {}
    right_foot: {}
    joints: {left_hip_pitch: 0.1, left_hip_roll: 0.5, left_knee: 0.5, left_ankle_pitch: 0.4}
  - time: 11.5
    name: left_leg_out
    torso: {x: 0.362, y: -0.04, z: 0.113, roll_deg: 10}
    hands: {}
    right_foot: {}
    joints: {waist_roll: 0.3, left_hip_pitch: -0.8, left_hip_roll: 1.5, left_hip_yaw: -0.5,
             left_knee: 0.1}
  - time: 12
    torso: {x: 0.364, z: 0.11}
    hands: {}
    right_foot: {}
    joints: {waist_roll: 0.4, left_hip_pitch: -2.33, left_hip_roll: 1.25, left_hip_yaw: -0.9,
             left_knee: 0.05, left_ankle_pitch: 0.0}
  - time: 12.35
    torso: {x: 0.366, y: -0.025, z: 0.108, pitch_deg: 98, roll_deg: 6}
    hands: {}
    right_foot: {}
    joints: {waist_roll: 0.3, left_elbow_roll: -0.3, left_hip_roll: 0.6, left_hip_yaw: -0.7,
             left_knee: 0.3, left_ankle_pitch: 0.0}
  - time: 12.7
    name: left_foot_down
    torso: {x: 0.37, y: -0.01, z: 0.104, pitch_deg: 92, roll_deg: 0}
    hands: {}
    right_foot: {}
    left_foot: {x: 0.395, y: 0.05, z: -0.1, pitch_deg: 0}
    joints: {waist_roll: 0.0, left_elbow_roll: -0.5, left_hip_roll: 0.1, left_hip_yaw: 0.0,
             left_knee: 0.9}
  - time: 13
    torso: {x: 0.375, y: -0.02, z: 0.098, pitch_deg: 96}
    feet: {}
    right_hand: {}
    left_hand: {x: 0.52, y: 0.125, z: -0.06}
  - time: 13.3
    torso: {x: 0.38, y: 0.0, z: 0.09, pitch_deg: 100}
    feet: {}
    right_hand: {}
    left_hand: {x: 0.56, y: 0.115, z: -0.1}
  - {time: 13.6, torso: {x: 0.38, y: 0.04, z: 0.09}, feet: {}, hands: {}}
  - time: 13.9
    torso: {x: 0.38, y: 0.04, z: 0.09}
    feet: {}
    left_hand: {}
    right_hand: {x: 0.52, y: -0.11, z: -0.06}
  - time: 14.2
    torso: {x: 0.385, y: 0.025, z: 0.09}
    feet: {}
    left_hand: {}
    right_hand: {x: 0.56, y: -0.1, z: -0.1}
  - time: 14.7
    name: right_leg_back
    torso: {x: 0.455, y: 0.035, z: 0.105, roll_deg: -6}
    hands: {}
    left_foot: {}
    joints: {elbow_roll: -0.6, right_hip_pitch: 0.1, right_hip_roll: 0.5, right_knee: 0.5,
             right_ankle_pitch: 0.4}
  - time: 15.1
    name: right_leg_out
    torso: {x: 0.465, y: 0.045, z: 0.105, roll_deg: -10}
    hands: {}
    left_foot: {}
    joints: {waist_roll: -0.2, right_hip_pitch: -0.7, right_hip_roll: 1.5, right_hip_yaw: -0.5,
             right_knee: 0.1}
  - time: 15.6
    torso: {x: 0.465, y: 0.045, z: 0.1, pitch_deg: 96}
    hands: {}
    left_foot: {}
    joints: {waist_roll: -0.3, right_hip_pitch: -2.3, right_hip_roll: 1.2, right_hip_yaw: -0.8,
             right_knee: 0.2, right_ankle_pitch: -0.2}
  - time: 16.2
    name: right_foot_down
    torso: {x: 0.46, y: 0.02, z: 0.085, pitch_deg: 83, roll_deg: 0}
    hands: {}
    left_foot: {}
    right_foot: {x: 0.395, y: -0.04, z: -0.1, pitch_deg: 0}
    joints: {waist_roll: 0.0, elbow_roll: -0.7, right_hip_roll: 0.0, right_hip_yaw: 0.0,
             right_knee: 1.5}
  - {time: 16.6, name: out, pose: crawling, torso: {y: 0.005, z: 0.072}, hands: {}, feet: {}}
  - {time: 16.9, like: out}
