# Straight over a box that is too short to turn on. It climbs on as `climb_platform` does, kneels at
# the far edge and puts each hand on the floor. The hands walk out, and each leg swings down.
version: 1
kind: terrain
start: standing
end: crawling
reliability: 0.88
entry: {edge: near, distance: [0.05, 0.1], offset: 0.06, angle_deg: 5, height: [0.06, 0.18],
        length: [0.17, 0.37], gaze: [0.0, 0.9]}
terrain: {type: platform, height: 0.12, length: 0.27}
training:
  steps: 3_600_000
  repair: feedforward
  rewards: {impact: 3.0, survival: 4.0, lying: 2.5}
  set:
    observations.actor: {obstacle: true, mean_gravity: true, body_rate_trend: true}
    observations.phase_bumps: 44
    observations.privileged: {conditions: true, sole_places: true}
    ppo: {optimizer: soap, first_noise: 0.35}
    terminations: {torso_down: true}  # it kneels low at the far edge
    # Or the first two seconds get too little practice.
    resets: {from_start: 0.3, retry: 0.75, most_ticks: 200}
    randomisation: {conditions: harsh, conditions_share: 0.6, stiffening: [1.2, 1.9]}
    randomisation.measurement.length: 0.02  # the far side is hidden

keyframes:
  - {time: 0, pose: standing}
  - time: 0.5
    name: arms_up
    torso: {z: 0.3, pitch_deg: 6}
    balance: {x: -0.01}
    feet: {}
    joints: {neck_pitch: -0.3, shoulder_pitch: -0.7, elbow_roll: -0.9, wrist_pitch: 0.4}
  - time: 1.1
    name: reach
    torso: {z: 0.247, pitch_deg: 43}
    balance: {x: -0.004}
    feet: {}
    hands: {x: 0.148, y: 0.1, z: 0.17, pitch_deg: 0}
    ties:
      height: {torso.z: 0.5, torso.pitch_deg: -190, hands.z: 1}
      length: {hands.x: 0.1}
      distance: {hands.x: 0.65}
  - time: 1.6
    name: hands_on
    torso: {z: 0.241, pitch_deg: 61}
    balance: {x: 0.03}
    feet: {}
    hands: {x: 0.167, z: 0.12}
    joints: {neck_pitch: -0.55}
    ties: {length: {balance.x: 0.05, hands.x: 0.2}, distance: {balance.x: 0.25, hands.x: 1}}
  - time: 1.9
    torso: {x: 0.052, y: -0.012, z: 0.252, pitch_deg: 58, roll_deg: 0}
    hands: {}
    feet: {}
    ties:
      height: {torso.z: 0.35}
      length: {torso.x: 0.1, torso.pitch_deg: 30}
      distance: {torso.x: 0.6}
  - time: 2.15
    torso: {x: 0.067, y: -0.012, z: 0.252, pitch_deg: 58, roll_deg: 0}
    left_hand: {x: 0.207, z: 0.16}
    right_hand: {}
    feet: {}
    ties: {length: {left_hand.x: 0.35}}
  - time: 2.4
    torso: {x: 0.082, y: 0, z: 0.243, pitch_deg: 65, roll_deg: 0}
    left_hand: {x: 0.248, y: 0.11, z: 0.12}
    right_hand: {}
    feet: {}
    ties: {length: {left_hand.x: 0.45}}
  - time: 2.7
    torso: {x: 0.085, y: 0.012, z: 0.245, pitch_deg: 65, roll_deg: 0}
    left_hand: {}
    right_hand: {x: 0.207, z: 0.16}
    feet: {}
    ties: {length: {right_hand.x: 0.35}}
  - time: 2.95
    torso: {x: 0.092, y: 0.012, z: 0.243, pitch_deg: 65, roll_deg: 0}
    left_hand: {}
    right_hand: {x: 0.248, y: -0.11, z: 0.12}
    feet: {}
    ties: {length: {right_hand.x: 0.45}}
  - time: 3.5
    name: right_leg_folded
    torso: {x: 0.119, y: 0.015, z: 0.267, pitch_deg: 68, roll_deg: -6}
    left_foot: {x: -0.011, z: 0.033, pitch_deg: 36}
    right_foot: {x: -0.07, y: -0.054, z: 0.133, pitch_deg: 30}
    hands: {}
    ties:
      height: {torso.x: -0.25, torso.z: 0.5, torso.pitch_deg: -130, torso.roll_deg: -100,
               left_foot.x: -0.1, left_foot.z: 0.15, left_foot.pitch_deg: 200, right_foot.y: -0.8,
               right_foot.z: 0.7}
      length: {torso.x: 0.15}
  - time: 3.85
    torso: {x: 0.136, y: 0.015, z: 0.272, pitch_deg: 68, roll_deg: -6}
    left_foot: {x: -0.004, z: 0.04, pitch_deg: 46}
    right_foot: {x: -0.005, y: -0.074, z: 0.172, pitch_deg: 0}
    hands: {}
    ties: {length: {right_foot.x: 0.1}, distance: {right_foot.x: 0.5}}
  - time: 4.25
    name: right_foot_on
    torso: {x: 0.146, y: 0.005, z: 0.271, pitch_deg: 68, roll_deg: -6}
    left_foot: {}
    right_foot: {x: 0.113, y: -0.08, z: 0.127}
    hands: {}
    ties:
      height: {torso.z: 0.7, right_foot.y: -0.5, right_foot.z: 1}
      length: {right_foot.x: 0.2}
      distance: {torso.x: 0.9, right_foot.x: 1}
  - time: 4.55
    torso: {x: 0.164, y: -0.021, z: 0.274, pitch_deg: 71, roll_deg: 0}
    left_foot: {x: -0.025, z: 0.064}
    right_foot: {z: 0.12}
    hands: {}
    ties:
      height: {torso.x: 0, torso.y: -0.15, torso.z: 0.85, torso.pitch_deg: 0, torso.roll_deg: 0,
               left_foot.x: 0, left_foot.z: 0.75}
      length: {torso.x: 0.2, left_foot.x: 0.1}
      distance: {left_foot.x: 0.5}
  - time: 5
    name: left_leg_folded
    torso: {x: 0.187, y: -0.026, z: 0.295, pitch_deg: 75, roll_deg: 5}
    left_foot: {x: -0.041, y: 0.05, z: 0.17, pitch_deg: 15}
    right_foot: {}
    hands: {}
    ties:
      height: {torso.z: 1, left_foot.z: 1, left_foot.pitch_deg: 0}
      length: {left_foot.x: 0.2}
      distance: {left_foot.x: 1}
  - time: 5.3
    torso: {x: 0.187, y: -0.026, z: 0.297, pitch_deg: 75, roll_deg: 5}
    left_foot: {x: 0.049, y: 0.08, z: 0.165, pitch_deg: 0}
    right_foot: {}
    hands: {}
    ties: {height: {left_foot.y: 0.5}}
  - time: 5.6
    name: left_foot_on
    torso: {x: 0.179, y: 0, z: 0.291, pitch_deg: 75, roll_deg: 0}
    left_foot: {x: 0.113, y: 0.08, z: 0.12}
    right_foot: {}
    hands: {}
    ties: {height: {torso.y: 0}, length: {torso.x: 0.25}}
  - time: 5.9
    torso: {x: 0.19, y: 0, z: 0.283, pitch_deg: 75, roll_deg: 0}
    left_hand: {}
    right_hand: {x: 0.268, z: 0.142}
    left_foot: {x: 0.14, z: 0.135}
    right_foot: {}
    ties:
      length: {torso.x: 0.45, torso.pitch_deg: 50, right_hand.x: 0.7, right_hand.z: 0.15,
               left_foot.x: 0.5, left_foot.z: 0.15}
  - time: 6.15
    torso: {x: 0.206, y: 0, z: 0.283, pitch_deg: 75, roll_deg: 0}
    left_hand: {}
    right_hand: {x: 0.288, y: -0.11, z: 0.12}
    left_foot: {x: 0.166, z: 0.12}
    right_foot: {}
    ties:
      length: {torso.x: 0.65, right_hand.x: 0.95, right_hand.z: 0, left_foot.x: 0.8, left_foot.z: 0}
  - time: 6.45
    torso: {x: 0.22, y: 0, z: 0.283, pitch_deg: 75, roll_deg: 0}
    left_hand: {x: 0.268, z: 0.147}
    right_hand: {}
    left_foot: {}
    right_foot: {x: 0.14, z: 0.135}
    ties:
      length: {torso.x: 0.8, left_hand.x: 0.7, left_hand.z: 0.1, right_foot.x: 0.5,
               right_foot.z: 0.15}
  - time: 6.7
    name: on_top
    torso: {x: 0.234, y: 0, z: 0.283, pitch_deg: 75, roll_deg: 0}
    left_hand: {x: 0.288, y: 0.114, z: 0.12}
    right_hand: {}
    left_foot: {}
    right_foot: {x: 0.166, z: 0.12}
    ties:
      height: {left_hand.y: 0.25}
      length: {torso.x: 0.95, left_hand.x: 0.95, left_hand.z: 0, right_foot.x: 0.8, right_foot.z: 0}
  - time: 7.1
    torso: {x: 0.239, y: 0.03, z: 0.248, pitch_deg: 83, roll_deg: 0}
    hands: {}
    feet: {}
    ties: {height: {torso.z: 0.8}, length: {torso.pitch_deg: 0}}
  - time: 7.4
    torso: {x: 0.242, y: 0.035, z: 0.252, pitch_deg: 86, roll_deg: 0}
    left_hand: {}
    right_hand: {x: 0.395, y: -0.11, z: 0.155}
    feet: {}
    ties: {height: {torso.pitch_deg: 30}, length: {right_hand.x: 1}}
  - time: 7.8
    torso: {x: 0.264, y: 0.035, z: 0.243, pitch_deg: 93, roll_deg: 2}
    left_hand: {}
    feet: {}
    joints: {right_shoulder_pitch: -2.15, right_shoulder_roll: 0.7, right_shoulder_yaw: 1.6,
             right_elbow_roll: -1, right_elbow_yaw: -1.57, right_wrist_pitch: 0.6,
             right_wrist_roll: 0}
    ties:
      height: {torso.z: 0.75, torso.pitch_deg: 90, joints.right_shoulder_roll: 7,
               joints.right_elbow_roll: -7.5}
  - time: 8.3
    name: right_hand_down
    torso: {x: 0.292, y: 0.01, z: 0.226, pitch_deg: 104, roll_deg: 5}
    left_hand: {}
    right_hand: {x: 0.465, y: -0.105, z: 0, pitch_deg: 0}
    feet: {}
    joints: {right_shoulder_pitch: -2.2, right_shoulder_roll: 0.1, right_shoulder_yaw: 1.57,
             right_elbow_roll: 0.4, right_elbow_yaw: -1.57, right_wrist_pitch: 0.1,
             right_wrist_roll: 0}
    ties:
      height: {torso.x: 0.1, torso.z: 0.6, torso.pitch_deg: 190, torso.roll_deg: 50,
               right_hand.z: 0, joints.right_shoulder_roll: 0, joints.right_elbow_roll: 0}
  - time: 8.55
    torso: {x: 0.312, y: -0.04, z: 0.228, pitch_deg: 102, roll_deg: 5}
    hands: {}
    feet: {}
  - time: 8.75
    torso: {x: 0.312, y: -0.04, z: 0.228, pitch_deg: 102, roll_deg: 5}
    left_hand: {x: 0.298, y: 0.135, z: 0.15}
    right_hand: {}
    feet: {}
    ties: {height: {left_hand.y: 0.5}}
  - time: 9.05
    torso: {x: 0.312, y: -0.04, z: 0.228, pitch_deg: 102, roll_deg: 5}
    right_hand: {}
    feet: {}
    joints: {left_shoulder_pitch: -0.3, left_shoulder_roll: 0.25, left_shoulder_yaw: 2.3,
             left_elbow_roll: -2.15, left_elbow_yaw: -1.57, left_wrist_pitch: 0.6,
             left_wrist_roll: 0}
    ties:
      height: {joints.left_shoulder_pitch: 4, joints.left_shoulder_roll: -1.5,
               joints.left_shoulder_yaw: 9, joints.left_elbow_roll: 2,
               joints.left_wrist_pitch: -3.5}
  - time: 9.45
    torso: {x: 0.312, y: -0.04, z: 0.228, pitch_deg: 102, roll_deg: 5}
    right_hand: {}
    feet: {}
    joints: {left_shoulder_pitch: -1.55, left_shoulder_roll: 1, left_elbow_roll: -1.75,
             left_shoulder_yaw: 2.25, left_wrist_pitch: 0.9}
    ties:
      height: {joints.left_shoulder_roll: 8.5, joints.left_elbow_roll: -4,
               joints.left_wrist_pitch: -2}
  - time: 9.85
    torso: {x: 0.312, y: -0.04, z: 0.228, pitch_deg: 102, roll_deg: 5}
    right_hand: {}
    feet: {}
    joints: {left_shoulder_pitch: -2.55, left_shoulder_roll: 0.55, left_shoulder_yaw: 1.7,
             left_elbow_roll: -0.55, left_elbow_yaw: -1.57, left_wrist_pitch: 0.65,
             left_wrist_roll: 0}
    ties:
      height: {joints.left_shoulder_pitch: 0, joints.left_shoulder_roll: 3.5,
               joints.left_shoulder_yaw: 1.5, joints.left_wrist_pitch: 0}
  - time: 10.2
    name: left_hand_down
    torso: {x: 0.33, y: -0.015, z: 0.216, pitch_deg: 106, roll_deg: 0}
    left_hand: {x: 0.49, y: 0.095, z: 0, pitch_deg: 0}
    right_hand: {}
    feet: {}
    joints: {left_shoulder_pitch: -2.4, left_shoulder_roll: 0.1, left_shoulder_yaw: 1.57,
             left_elbow_roll: 0.4, left_elbow_yaw: -1.57, left_wrist_pitch: 0.1, left_wrist_roll: 0}
    ties:
      height: {torso.z: 0.45, torso.pitch_deg: 260, torso.roll_deg: 0, left_hand.y: 0,
               left_hand.z: 0, joints.left_shoulder_roll: 0, joints.left_shoulder_yaw: 0,
               joints.left_elbow_roll: 0}
      length: {torso.x: 1, left_hand.x: 1}
  - time: 10.5
    torso: {x: 0.342, y: 0.02, z: 0.214, pitch_deg: 103, roll_deg: 0}
    left_hand: {}
    right_hand: {x: 0.51, z: 0.045}
    left_foot: {x: 0.211, z: 0.14}
    right_foot: {}
    ties: {length: {left_foot.x: 0.9}}
  - time: 10.8
    torso: {x: 0.371, y: 0, z: 0.211, pitch_deg: 107, roll_deg: 0}
    left_hand: {}
    right_hand: {x: 0.555, y: -0.09, z: 0}
    left_foot: {x: 0.245, y: 0.104, z: 0.12}
    right_foot: {}
    ties: {height: {left_foot.y: 0.25}, length: {left_foot.x: 1}}
  - time: 11.1
    torso: {x: 0.392, y: -0.025, z: 0.213, pitch_deg: 104, roll_deg: 0}
    left_hand: {x: 0.555, z: 0.045}
    right_hand: {}
    left_foot: {}
    right_foot: {x: 0.231, z: 0.14}
    ties: {length: {right_foot.x: 0.9}}
  - time: 11.4
    torso: {x: 0.432, y: 0, z: 0.202, pitch_deg: 105, roll_deg: 0}
    left_hand: {x: 0.625, y: 0.095, z: 0}
    right_hand: {}
    left_foot: {}
    right_foot: {x: 0.3, y: -0.104, z: 0.12}
    ties: {height: {right_foot.y: -0.25}, length: {right_foot.x: 1}}
  - time: 11.7
    torso: {x: 0.449, y: 0.03, z: 0.207, pitch_deg: 101, roll_deg: 0}
    left_hand: {}
    right_hand: {x: 0.605, z: 0.04}
    feet: {}
  - time: 11.9
    torso: {x: 0.464, y: 0.01, z: 0.206, pitch_deg: 102, roll_deg: 0}
    left_hand: {}
    right_hand: {x: 0.635, y: -0.095, z: 0}
    feet: {}
  - time: 12.15
    torso: {x: 0.485, y: -0.025, z: 0.204, pitch_deg: 99, roll_deg: 4}
    hands: {}
    feet: {}
    ties: {height: {torso.z: 0.35, torso.pitch_deg: 210}}
  - time: 12.5
    name: left_leg_out
    torso: {x: 0.49, y: -0.03, z: 0.204, pitch_deg: 99, roll_deg: 8}
    right_foot: {}
    hands: {}
    joints: {left_hip_pitch: -1.1, left_hip_roll: 1.5, left_hip_yaw: 0.65, left_knee: 0.5,
             left_ankle_pitch: -0.3, left_ankle_roll: 0}
    ties: {height: {joints.left_hip_roll: 1, joints.left_knee: -6.5, joints.left_ankle_pitch: 4}}
  - time: 12.85
    torso: {x: 0.497, y: -0.03, z: 0.198, pitch_deg: 95, roll_deg: 5}
    right_foot: {}
    hands: {}
    joints: {left_hip_pitch: -2.3, left_hip_roll: 1.15, left_knee: 0.25, left_ankle_pitch: 0.35,
             left_hip_yaw: 0}
    ties:
      height: {torso.pitch_deg: 170, joints.left_hip_roll: -1, joints.left_knee: -4,
               joints.left_ankle_pitch: -1.5, joints.left_hip_yaw: 5}
  - time: 13.35
    name: left_foot_down
    torso: {x: 0.509, y: -0.015, z: 0.192, pitch_deg: 92, roll_deg: -4}
    left_foot: {x: 0.485, y: 0.07, z: 0, pitch_deg: 0}
    right_foot: {}
    hands: {}
    joints: {left_hip_roll: 0.2, left_knee: 0.8}
    ties:
      height: {torso.z: 0.2, torso.pitch_deg: 110, left_foot.y: 0, left_foot.z: 0,
               joints.left_hip_roll: 0, joints.left_knee: 0}
  - time: 13.65
    torso: {x: 0.514, y: 0.03, z: 0.194, pitch_deg: 91, roll_deg: -5}
    hands: {}
    feet: {}
  - time: 13.9
    torso: {x: 0.514, y: 0.04, z: 0.194, pitch_deg: 91, roll_deg: -8}
    left_foot: {}
    hands: {}
    joints: {right_hip_pitch: -0.65, right_hip_roll: 1.15, right_hip_yaw: 0.45, right_knee: 0.55,
             right_ankle_pitch: -0.4, right_ankle_roll: 0}
    ties:
      height: {joints.right_hip_pitch: 3, joints.right_hip_roll: 1.5, joints.right_hip_yaw: -1,
               joints.right_knee: -1.5, joints.right_ankle_pitch: -1.5}
  - time: 14.2
    name: right_leg_out
    torso: {x: 0.52, y: 0.045, z: 0.2, pitch_deg: 88, roll_deg: -5}
    left_foot: {}
    hands: {}
    joints: {right_hip_pitch: -1.55, right_hip_roll: 1.5, right_hip_yaw: 0.2, right_knee: 0.45,
             right_ankle_pitch: 0.45, right_ankle_roll: 0}
    ties:
      height: {torso.x: 0, torso.z: 0.15, joints.right_hip_roll: -1.5, joints.right_hip_yaw: -2.5,
               joints.right_knee: -4.5, joints.right_ankle_pitch: 0}
  - time: 14.55
    torso: {x: 0.52, y: 0.045, z: 0.191, pitch_deg: 88, roll_deg: -6}
    left_foot: {}
    hands: {}
    joints: {left_elbow_roll: -0.6, right_elbow_roll: -0.4, right_hip_pitch: -2.35,
             right_hip_roll: 0.95, right_knee: 1, right_ankle_pitch: -0.15, right_hip_yaw: -0.2}
    ties:
      height: {torso.pitch_deg: 60, joints.right_hip_pitch: 0, joints.right_hip_roll: -3,
               joints.right_knee: -3, joints.right_ankle_pitch: 2, joints.right_hip_yaw: 0}
  - time: 14.95
    name: right_foot_down
    torso: {x: 0.531, y: 0.015, z: 0.18, pitch_deg: 84, roll_deg: 0}
    left_foot: {}
    right_foot: {x: 0.49, y: -0.045, z: 0, pitch_deg: 0}
    hands: {}
    joints: {right_hip_roll: 0, right_knee: 0.9}
    ties:
      height: {torso.z: 0, torso.pitch_deg: 0, right_foot.y: 0, right_foot.z: 0,
               joints.right_hip_roll: 0, joints.right_knee: 0}
  - time: 15.2
    torso: {x: 0.551, y: 0, z: 0.177, pitch_deg: 83, roll_deg: 0}
    left_hand: {}
    right_hand: {x: 0.665, z: 0.028}
    left_foot: {x: 0.5, y: 0.055, z: 0.02}
    right_foot: {}
  - time: 15.4
    torso: {x: 0.571, y: 0, z: 0.167, pitch_deg: 83, roll_deg: 0}
    left_hand: {}
    right_hand: {x: 0.7, y: -0.11, z: 0}
    left_foot: {x: 0.515, y: 0.04, z: 0}
    right_foot: {}
  - time: 15.65
    torso: {x: 0.586, y: 0, z: 0.169, pitch_deg: 81, roll_deg: 0}
    left_hand: {x: 0.665, z: 0.028}
    right_hand: {}
    left_foot: {}
    right_foot: {x: 0.5, z: 0.02}
  - time: 15.85
    name: down
    torso: {x: 0.6, y: 0, z: 0.17, pitch_deg: 78, roll_deg: 0}
    left_hand: {x: 0.7, y: 0.11, z: 0}
    right_hand: {}
    left_foot: {}
    right_foot: {x: 0.515, y: -0.04, z: 0}
  - {time: 16.15, like: down}
