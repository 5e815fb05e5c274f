# Over a thick or high wall, or a very short box. The hands go onto it, then to the floor beyond.
# The feet step onto it, the hands walk out, and each leg swings down sideways.
version: 1
kind: terrain
start: standing
end: crawling
reliability: 0.91
entry: {edge: near, distance: [0.05, 0.09], offset: 0.06, angle_deg: 7, height: [0.05, 0.18],
        length: [0.02, 0.17], gaze: [0.0, 0.9]}
terrain: {type: platform, height: 0.11, length: 0.095}
training:
  steps: 3_600_000
  polish: 150_000
  repair: feedforward
  rewards: {impact: 3.0, survival: 4.0}
  set:
    observations.actor: {obstacle: true, mean_gravity: true, body_rate_trend: true}
    observations.phase_bumps: 44
    observations.privileged: {conditions: true, sole_places: true}
    ppo: {optimizer: soap, first_noise: 0.35}
    # Or the first two seconds get too little practice.
    resets: {from_start: 0.3, retry: 0.75, most_ticks: 200}
    randomisation: {conditions: harsh, conditions_share: 0.6, stiffening: [1.2, 1.9]}

keyframes:
  - {time: 0, pose: standing}
  - time: 0.5
    name: arms_up
    torso: {z: 0.3, pitch_deg: 6}
    balance: {x: -0.016}
    feet: {}
    joints: {neck_pitch: -0.3, shoulder_pitch: -0.7, elbow_roll: -0.9, wrist_pitch: 0.4}
  - time: 1.1
    name: reach
    torso: {z: 0.243, pitch_deg: 45}
    balance: {x: -0.0095}
    feet: {}
    hands: {x: 0.121, y: 0.113, z: 0.16, pitch_deg: 0}
    ties:
      height: {torso.z: 0.5, torso.pitch_deg: -190, hands.y: 0.3, hands.z: 1}
      length: {hands.x: 0.5}
      distance: {hands.x: 0.65}
  - time: 1.6
    name: hands_on
    torso: {z: 0.236, pitch_deg: 63}
    balance: {x: 0.019}
    feet: {}
    hands: {x: 0.124, z: 0.11}
    joints: {neck_pitch: -0.55}
    ties: {length: {balance.x: 0.2, hands.x: 0.75}, distance: {balance.x: 0.25, hands.x: 1}}
  - time: 1.85
    torso: {x: 0.026, y: 0.025, z: 0.235, pitch_deg: 68, roll_deg: 0}
    left_foot: {}
    right_foot: {x: -0.015, y: -0.06, z: 0.02}
    hands: {}
    ties: {height: {torso.x: -0.05, torso.z: 0.35}, length: {torso.x: 0.85}, distance: {torso.x: 1}}
  - time: 2.1
    torso: {x: 0.031, y: 0.025, z: 0.233, pitch_deg: 70, roll_deg: 0}
    left_foot: {}
    right_foot: {x: -0.022, y: -0.085, z: 0}
    hands: {}
    ties: {height: {torso.x: 0}}
  - time: 2.45
    torso: {x: 0.037, y: 0.025, z: 0.231, pitch_deg: 75, roll_deg: 0}
    left_hand: {}
    right_hand: {x: 0.205, y: -0.11, z: 0.15}
    feet: {}
    ties: {height: {right_hand.y: 0}, length: {right_hand.x: 1}}
  - time: 2.85
    torso: {x: 0.055, y: 0.025, z: 0.23, pitch_deg: 90, roll_deg: 2}
    left_hand: {}
    feet: {x: -0.022, z: 0.001, pitch_deg: 5}
    joints: {right_shoulder_pitch: -2.3, right_shoulder_roll: 0.25, right_shoulder_yaw: 1.6,
             right_elbow_roll: -0.65, right_elbow_yaw: -1.57, right_wrist_pitch: 0.9,
             right_wrist_roll: 0}
    ties:
      height: {torso.x: 0.05, torso.z: 0.2, joints.right_shoulder_pitch: 1.5,
               joints.right_shoulder_yaw: -1, joints.right_elbow_roll: -2.5,
               joints.right_wrist_pitch: -2.5}
      length: {torso.z: -0.05, torso.pitch_deg: -20, feet.z: 0.05, feet.pitch_deg: 40}
      distance: {feet.pitch_deg: 80}
  - time: 3.35
    name: right_hand_down
    torso: {x: 0.078, y: 0.01, z: 0.22, pitch_deg: 106, roll_deg: 4}
    left_hand: {}
    right_hand: {x: 0.254, y: -0.105, z: 0, pitch_deg: 0}
    feet: {x: -0.02, z: 0.01, pitch_deg: 15}
    joints: {right_shoulder_pitch: -2.2, right_shoulder_roll: 0.1, right_shoulder_yaw: 1.57,
             right_elbow_roll: 0.4, right_elbow_yaw: -1.57, right_wrist_pitch: 0.1,
             right_wrist_roll: 0}
    ties:
      height: {torso.z: 0.05, torso.pitch_deg: -60, torso.roll_deg: 50, right_hand.z: 0,
               joints.right_shoulder_pitch: 0, joints.right_shoulder_yaw: 0,
               joints.right_elbow_roll: 0, joints.right_wrist_pitch: 0}
      length: {torso.z: 0, right_hand.x: 0.8, feet.z: 0.1, feet.pitch_deg: 120}
      distance: {feet.z: 0.25, feet.pitch_deg: 250}
  - time: 3.6
    torso: {x: 0.095, y: -0.03, z: 0.226, pitch_deg: 105, roll_deg: 5}
    hands: {}
    feet: {x: -0.019, z: 0.015, pitch_deg: 20}
    ties: {length: {torso.x: 0.65, feet.x: 0.05}}
  - time: 3.8
    torso: {x: 0.095, y: -0.03, z: 0.226, pitch_deg: 105, roll_deg: 5}
    left_hand: {x: 0.134, y: 0.13, z: 0.14}
    right_hand: {}
    feet: {x: -0.019, z: 0.015, pitch_deg: 20}
    ties: {height: {left_hand.y: 0.5}}
  - time: 4.1
    torso: {x: 0.095, y: -0.03, z: 0.226, pitch_deg: 105, roll_deg: 5}
    right_hand: {}
    feet: {x: -0.019, z: 0.015, pitch_deg: 20}
    joints: {left_shoulder_pitch: -0.55, left_shoulder_roll: 0.55, left_shoulder_yaw: 2.45,
             left_elbow_roll: -1.9, left_elbow_yaw: -1.57, left_wrist_pitch: 0.85,
             left_wrist_roll: 0}
    ties:
      height: {joints.left_shoulder_pitch: 3.5, joints.left_shoulder_roll: 2,
               joints.left_shoulder_yaw: 9, joints.left_elbow_roll: 5.5,
               joints.left_wrist_pitch: -3}
  - time: 4.5
    torso: {x: 0.095, y: -0.03, z: 0.226, pitch_deg: 105, roll_deg: 5}
    right_hand: {}
    feet: {x: -0.019, z: 0.015, pitch_deg: 20}
    joints: {left_shoulder_pitch: -1.7, left_shoulder_roll: 1.05, left_elbow_roll: -1.85,
             left_shoulder_yaw: 1.8, left_wrist_pitch: 1.1}
    ties:
      height: {joints.left_shoulder_pitch: 2, joints.left_shoulder_roll: 9,
               joints.left_elbow_roll: -4, joints.left_shoulder_yaw: 1.5,
               joints.left_wrist_pitch: 0}
  - time: 4.9
    torso: {x: 0.095, y: -0.03, z: 0.226, pitch_deg: 105, roll_deg: 5}
    right_hand: {}
    feet: {x: -0.019, z: 0.015, pitch_deg: 20}
    joints: {left_shoulder_pitch: -2.7, left_shoulder_roll: 0.55, left_shoulder_yaw: 1.65,
             left_elbow_roll: -0.65, left_elbow_yaw: -1.57, left_wrist_pitch: 0.75,
             left_wrist_roll: 0}
    ties:
      height: {joints.left_shoulder_pitch: -2, joints.left_shoulder_roll: 4,
               joints.left_shoulder_yaw: 0}
  - time: 5.25
    name: left_hand_down
    torso: {x: 0.101, y: -0.02, z: 0.223, pitch_deg: 111, roll_deg: 0}
    left_hand: {x: 0.305, y: 0.095, z: 0, pitch_deg: 0}
    right_hand: {}
    feet: {x: -0.018, z: 0.019, pitch_deg: 25}
    joints: {left_shoulder_pitch: -2.4, left_shoulder_roll: 0.1, left_shoulder_yaw: 1.57,
             left_elbow_roll: 0.4, left_elbow_yaw: -1.57, left_wrist_pitch: 0.1, left_wrist_roll: 0}
    ties:
      height: {torso.x: 0, torso.z: 0, torso.pitch_deg: 0, torso.roll_deg: 0, left_hand.y: 0,
               left_hand.z: 0, joints.left_shoulder_pitch: 0, joints.left_shoulder_roll: 0,
               joints.left_elbow_roll: 0}
      length: {torso.x: 0.7, torso.z: -0.05, left_hand.x: 0.55}
  - time: 5.7
    name: left_leg_back
    torso: {x: 0.126, y: -0.04, z: 0.226, pitch_deg: 110, roll_deg: 5}
    right_foot: {x: -0.015, z: 0.025, pitch_deg: 32}
    hands: {}
    joints: {left_hip_pitch: -1, left_hip_roll: 1.1, left_hip_yaw: 0, left_knee: 0.75,
             left_ankle_pitch: -0.1, left_ankle_roll: 0}
    ties:
      height: {joints.left_hip_roll: 2}
      length: {torso.x: 0.4, torso.z: 0, torso.pitch_deg: 0}
  - time: 6.05
    torso: {x: 0.131, y: -0.045, z: 0.227, pitch_deg: 110, roll_deg: 8}
    right_foot: {x: -0.014, z: 0.028, pitch_deg: 35}
    hands: {}
    joints: {left_hip_pitch: -1.75, left_hip_roll: 1.3, left_knee: 0.8, left_ankle_pitch: -0.35,
             left_hip_yaw: -0.05}
    ties:
      height: {right_foot.x: -0.05, joints.left_hip_roll: 2.5, joints.left_knee: 1.5,
               joints.left_ankle_pitch: -1}
      distance: {right_foot.x: 0.2}
  - time: 6.3
    torso: {x: 0.138, y: -0.035, z: 0.23, pitch_deg: 112, roll_deg: 10}
    left_foot: {x: 0.086, y: 0.153, z: 0.135, pitch_deg: 0}
    right_foot: {x: -0.01, z: 0.033, pitch_deg: 42}
    hands: {}
    ties:
      height: {left_foot.y: 0.3, left_foot.z: 1}
      length: {torso.x: 0.25, left_foot.x: 0.2, left_foot.z: 0, left_foot.pitch_deg: 0}
      distance: {left_foot.x: 1, left_foot.z: 0, left_foot.pitch_deg: 0}
  - time: 6.5
    name: left_foot_on
    torso: {x: 0.143, y: -0.01, z: 0.228, pitch_deg: 111, roll_deg: 8}
    left_foot: {x: 0.096, y: 0.128, z: 0.11, pitch_deg: 0}
    right_foot: {x: -0.011, z: 0.034, pitch_deg: 42}
    hands: {}
    ties: {height: {right_foot.z: 0.05}, length: {right_foot.pitch_deg: 140}}
  - time: 6.85
    torso: {x: 0.158, y: 0.03, z: 0.211, pitch_deg: 101, roll_deg: 0}
    left_foot: {}
    hands: {}
    joints: {right_hip_pitch: -0.6, right_hip_roll: 0.6, right_hip_yaw: 0.05, right_knee: 0.35,
             right_ankle_pitch: 0.05, right_ankle_roll: 0}
    ties:
      height: {torso.x: -0.1, torso.z: 0.35, torso.pitch_deg: 210, joints.right_hip_roll: -4.5,
               joints.right_knee: -2, joints.right_ankle_pitch: 2}
  - time: 7.2
    name: right_leg_back
    torso: {x: 0.157, y: 0.04, z: 0.214, pitch_deg: 103, roll_deg: -8}
    left_foot: {}
    hands: {}
    joints: {right_hip_pitch: -0.9, right_hip_roll: 1.2, right_hip_yaw: 0, right_knee: 0.8,
             right_ankle_pitch: -0.1, right_ankle_roll: 0}
    ties:
      height: {torso.z: 0.4, joints.right_hip_roll: 2.5, joints.right_knee: 0,
               joints.right_ankle_pitch: 0}
  - time: 7.55
    torso: {x: 0.157, y: 0.04, z: 0.214, pitch_deg: 103, roll_deg: -10}
    left_foot: {}
    hands: {}
    joints: {right_hip_pitch: -1.8, right_hip_roll: 1.45, right_knee: 1.1,
             right_ankle_pitch: -0.5, right_hip_yaw: -0.05}
    ties: {height: {joints.right_hip_roll: 2, joints.right_hip_yaw: 1.5}}
  - time: 7.9
    name: right_foot_on
    torso: {x: 0.168, y: 0.025, z: 0.211, pitch_deg: 101, roll_deg: 0}
    left_foot: {}
    right_foot: {x: 0.11, y: -0.113, z: 0.11, pitch_deg: 0}
    hands: {}
    ties:
      height: {torso.z: 0.35, right_foot.x: 0, right_foot.y: -0.3, right_foot.z: 1}
      length: {right_foot.x: 0.45, right_foot.z: 0, right_foot.pitch_deg: 0}
      distance: {right_foot.x: 1, right_foot.z: 0, right_foot.pitch_deg: 0}
  - time: 8.15
    torso: {x: 0.178, y: 0.03, z: 0.211, pitch_deg: 101, roll_deg: 0}
    left_hand: {}
    right_hand: {x: 0.307, z: 0.045}
    feet: {}
    ties: {length: {right_hand.x: 0.65}}
  - time: 8.4
    torso: {x: 0.203, y: 0, z: 0.207, pitch_deg: 105, roll_deg: 0}
    left_hand: {}
    right_hand: {x: 0.369, y: -0.09, z: 0}
    feet: {}
    ties: {height: {torso.z: 0.4}, length: {torso.x: 0.45, right_hand.x: 0.7}}
  - time: 8.7
    torso: {x: 0.223, y: -0.03, z: 0.21, pitch_deg: 102, roll_deg: 0}
    left_hand: {x: 0.357, z: 0.045}
    right_hand: {}
    left_foot: {}
    right_foot: {x: 0.124, z: 0.13}
    ties: {height: {torso.z: 0.35}, length: {torso.x: 0.6, left_hand.x: 0.65, right_foot.x: 0.6}}
  - time: 9
    torso: {x: 0.256, y: 0, z: 0.202, pitch_deg: 105, roll_deg: 0}
    left_hand: {x: 0.44, y: 0.095, z: 0}
    right_hand: {}
    left_foot: {}
    right_foot: {x: 0.141, z: 0.11}
    ties: {height: {torso.z: 0.4}, length: {torso.x: 0.8, left_hand.x: 1.1, right_foot.x: 0.85}}
  - time: 9.3
    torso: {x: 0.265, y: 0.03, z: 0.207, pitch_deg: 100, roll_deg: 0}
    left_hand: {}
    right_hand: {x: 0.414, z: 0.04}
    feet: {}
    ties: {height: {torso.z: 0.35}, length: {torso.x: 1, right_hand.x: 1.15}}
  - time: 9.5
    torso: {x: 0.274, y: 0.01, z: 0.206, pitch_deg: 101, roll_deg: 0}
    left_hand: {}
    right_hand: {x: 0.444, y: -0.095, z: 0}
    feet: {}
  - time: 9.75
    torso: {x: 0.295, y: -0.025, z: 0.2, pitch_deg: 97, roll_deg: 4}
    hands: {}
    feet: {}
    ties: {length: {torso.x: 1.15}}
  - time: 10.1
    name: left_leg_out
    torso: {x: 0.3, y: -0.03, z: 0.2, pitch_deg: 97, roll_deg: 8}
    right_foot: {}
    hands: {}
    joints: {left_hip_pitch: -1.15, left_hip_roll: 1.6, left_hip_yaw: 0.25, left_knee: 0.5,
             left_ankle_pitch: -0.05, left_ankle_roll: 0}
    ties:
      height: {joints.left_hip_pitch: 2, joints.left_hip_roll: 0, joints.left_hip_yaw: 2,
               joints.left_knee: -4.5, joints.left_ankle_pitch: 2}
  - time: 10.45
    torso: {x: 0.307, y: -0.03, z: 0.195, pitch_deg: 94, roll_deg: 5}
    right_foot: {}
    hands: {}
    joints: {left_hip_pitch: -2.3, left_hip_roll: 1.3, left_knee: 0.3, left_ankle_pitch: 0.35,
             left_hip_yaw: -0.1}
    ties:
      height: {torso.x: -0.05, torso.pitch_deg: 170, joints.left_hip_pitch: 0,
               joints.left_hip_roll: 2, joints.left_knee: -5.5, joints.left_ankle_pitch: 1,
               joints.left_hip_yaw: 3}
  - time: 10.95
    name: left_foot_down
    torso: {x: 0.318, y: -0.015, z: 0.19, pitch_deg: 91, roll_deg: -4}
    left_foot: {x: 0.294, y: 0.07, z: 0, pitch_deg: 0}
    right_foot: {}
    hands: {}
    joints: {left_hip_roll: 0.2, left_knee: 0.8}
    ties:
      height: {torso.z: 0.2, torso.pitch_deg: 110, left_foot.y: 0, left_foot.z: 0,
               joints.left_hip_roll: 0, joints.left_knee: 0}
      length: {left_foot.x: 1.15}
  - time: 11.25
    torso: {x: 0.324, y: 0.03, z: 0.192, pitch_deg: 90, roll_deg: -5}
    hands: {}
    feet: {}
  - time: 11.5
    torso: {x: 0.324, y: 0.04, z: 0.192, pitch_deg: 90, roll_deg: -8}
    left_foot: {}
    hands: {}
    joints: {right_hip_pitch: -0.85, right_hip_roll: 1.25, right_hip_yaw: 0.35, right_knee: 0.9,
             right_ankle_pitch: -0.4, right_ankle_roll: 0}
    ties:
      height: {joints.right_hip_roll: 0, joints.right_hip_yaw: -3.5, joints.right_knee: 1,
               joints.right_ankle_pitch: -1.5}
  - time: 11.8
    name: right_leg_out
    torso: {x: 0.329, y: 0.045, z: 0.199, pitch_deg: 87, roll_deg: -5}
    left_foot: {}
    hands: {}
    joints: {right_hip_pitch: -1.75, right_hip_roll: 1.6, right_hip_yaw: 0.3, right_knee: 0.2,
             right_ankle_pitch: 0.2, right_ankle_roll: 0}
    ties:
      height: {torso.x: 0, torso.z: 0.15, joints.right_hip_pitch: 1, joints.right_hip_yaw: -6.5,
               joints.right_knee: -2, joints.right_ankle_pitch: -7}
  - time: 12.15
    torso: {x: 0.329, y: 0.045, z: 0.19, pitch_deg: 87, roll_deg: -6}
    left_foot: {}
    hands: {}
    joints: {left_elbow_roll: -0.6, right_elbow_roll: -0.4, right_hip_pitch: -2.35,
             right_hip_roll: 1.15, right_knee: 1.15, right_ankle_pitch: -0.2, right_hip_yaw: 0.05}
    ties:
      height: {torso.pitch_deg: 60, joints.right_hip_pitch: 0, joints.right_hip_roll: -3.5,
               joints.right_knee: -4, joints.right_ankle_pitch: 0, joints.right_hip_yaw: -3}
  - time: 12.55
    name: right_foot_down
    torso: {x: 0.34, y: 0.015, z: 0.18, pitch_deg: 84, roll_deg: 0}
    left_foot: {}
    right_foot: {x: 0.299, y: -0.045, z: 0, pitch_deg: 0}
    hands: {}
    joints: {right_hip_roll: 0, right_knee: 0.9}
    ties:
      height: {torso.z: 0, torso.pitch_deg: 0, right_foot.y: 0, right_foot.z: 0,
               joints.right_hip_roll: 0, joints.right_knee: 0}
      length: {right_foot.x: 1.15}
  - time: 12.8
    torso: {x: 0.36, y: 0, z: 0.177, pitch_deg: 83, roll_deg: 0}
    left_hand: {}
    right_hand: {x: 0.474, z: 0.028}
    left_foot: {x: 0.309, y: 0.055, z: 0.02}
    right_foot: {}
  - time: 13
    torso: {x: 0.38, y: 0, z: 0.167, pitch_deg: 83, roll_deg: 0}
    left_hand: {}
    right_hand: {x: 0.509, y: -0.11, z: 0}
    left_foot: {x: 0.324, y: 0.04, z: 0}
    right_foot: {}
  - time: 13.25
    torso: {x: 0.395, y: 0, z: 0.169, pitch_deg: 81, roll_deg: 0}
    left_hand: {x: 0.474, z: 0.028}
    right_hand: {}
    left_foot: {}
    right_foot: {x: 0.309, z: 0.02}
    ties: {length: {left_hand.x: 1.15}}
  - time: 13.45
    name: down
    torso: {x: 0.409, y: 0, z: 0.17, pitch_deg: 78, roll_deg: 0}
    left_hand: {x: 0.509, y: 0.11, z: 0}
    right_hand: {}
    left_foot: {}
    right_foot: {x: 0.324, y: -0.04, z: 0}
  - {time: 13.75, like: down}
