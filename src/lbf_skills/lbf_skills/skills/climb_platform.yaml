# The hands walk onto the platform. From tiptoe each leg folds behind and swings its foot on. The
# higher the platform, the more upright the trunk, and the further out to the side the knees go.
version: 1
kind: terrain
start: standing
end: crawling
reliability: 0.98
entry: {edge: near, distance: [0.05, 0.105], offset: 0.06, angle_deg: 8, height: [0.06, 0.18],
        length: [0.3, 100], gaze: [0.0, 0.9]}
terrain: {type: platform, height: 0.115}
training:
  steps: 3_000_000
  set:
    observations.actor.obstacle: true
    randomisation: {conditions: harsh, conditions_share: 0.6, stiffening: [1.2, 1.9]}

keyframes:
  - {time: 0.0, pose: standing}
  - time: 0.5
    name: arms_up
    torso: {pitch_deg: 6, z: 0.3}
    balance: {x: -0.022}
    feet: {}
    joints: {neck_pitch: -0.3, shoulder_pitch: -0.7, elbow_roll: -0.9, wrist_pitch: 0.4}
  - time: 1.1
    name: reach
    torso: {pitch_deg: 44, z: 0.26}
    balance: {x: -0.015}
    feet: {}
    hands: {x: 0.15, y: 0.1, z: 0.165, pitch_deg: 0}
    ties: {height: {hands.z: 1, torso.z: 0.35, torso.pitch_deg: -190}, distance: {hands.x: 0.5}}
  - time: 1.6
    name: hands_on
    torso: {pitch_deg: 62, z: 0.248}
    balance: {x: 0.033}
    feet: {}
    hands: {x: 0.185, z: 0.115}
    joints: {neck_pitch: -0.55}
  - {time: 1.9, torso: {x: 0.065, y: -0.012, z: 0.25}, feet: {}, hands: {}}
  - time: 2.15
    torso: {x: 0.08, z: 0.25}
    feet: {}
    right_hand: {}
    left_hand: {x: 0.235, z: 0.155}
    ties: {distance: {hands.x: 0.8, torso.x: 0.6}}
  - {time: 2.4, torso: {x: 0.095, y: 0.0, z: 0.241, pitch_deg: 69}, feet: {}, right_hand: {}, left_hand: {x: 0.295, z: 0.115}}
  - {time: 2.7, torso: {x: 0.098, y: 0.012, z: 0.243}, feet: {}, left_hand: {}, right_hand: {x: 0.23, z: 0.155}}
  - {time: 2.95, torso: {x: 0.105, z: 0.241}, feet: {}, left_hand: {}, right_hand: {x: 0.295, z: 0.115}}
  - time: 3.5
    name: right_leg_folded
    torso: {x: 0.135, y: 0.015, z: 0.265, pitch_deg: 72, roll_deg: -5}
    hands: {}
    left_foot: {x: -0.01, z: 0.032, pitch_deg: 35}
    right_foot: {x: -0.07, y: -0.05, z: 0.13, pitch_deg: 30}
    ties:
      height: {torso.z: 0.5, torso.pitch_deg: -130, torso.roll_deg: -100, right_foot.y: -0.8,
               right_foot.z: 0.7, left_foot.z: 0.15, left_foot.pitch_deg: 200, left_foot.x: -0.1, torso.x: -0.25}
  - time: 3.85
    torso: {x: 0.152, z: 0.269}
    hands: {}
    left_foot: {x: -0.004, z: 0.039, pitch_deg: 45}
    right_foot: {x: 0.005, y: -0.06, z: 0.168, pitch_deg: 0}
  - time: 4.25
    name: right_foot_on
    torso: {x: 0.166, y: 0.005, z: 0.267}
    hands: {}
    left_foot: {}
    right_foot: {x: 0.133, y: -0.045, z: 0.122}
    ties: {height: {right_foot.x: -0.15, right_foot.y: -0.7, right_foot.z: 1, torso.z: 0.7, left_foot.z: 0.35}, distance: {right_foot.x: 1, torso.x: 0.8}}
  - time: 4.55
    torso: {x: 0.185, y: -0.015, z: 0.27, pitch_deg: 74, roll_deg: 0}
    hands: {}
    right_foot: {z: 0.115}
    left_foot: {x: -0.015, z: 0.06}
    ties: {height: {torso.z: 0.85, torso.pitch_deg: 0, torso.roll_deg: 0, torso.y: -0.15, torso.x: 0, left_foot.z: 0.75, left_foot.pitch_deg: 0, left_foot.x: 0}}
  - time: 5.0
    name: left_leg_folded
    torso: {x: 0.208, y: -0.02, z: 0.29, pitch_deg: 78, roll_deg: 5}
    hands: {}
    right_foot: {}
    left_foot: {x: -0.02, y: 0.05, z: 0.165, pitch_deg: 15}
    ties: {height: {torso.z: 1, left_foot.z: 1}, distance: {left_foot.x: 1}}
  - {time: 5.3, torso: {x: 0.208, z: 0.292}, hands: {}, right_foot: {}, left_foot: {x: 0.07, z: 0.16, pitch_deg: 0}}
  - time: 5.65
    name: left_foot_on
    torso: {x: 0.208, y: 0.0, z: 0.286, roll_deg: 0}
    hands: {}
    right_foot: {}
    left_foot: {x: 0.133, y: 0.04, z: 0.115}
  - {time: 6.0, like: left_foot_on}
