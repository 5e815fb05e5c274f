# The hands go down behind the wall, then each leg swings out sideways and over. Nothing rests on
# the wall, so its height hardly matters.
version: 1
kind: terrain
start: standing
end: standing
reliability: 0.88
entry: {edge: near, distance: [0.048, 0.086], offset: 0.06, angle_deg: 6, height: [0.05, 0.145],
        length: [0.02, 0.06], gaze: [0.0, 0.9]}
terrain: {type: wall, height: 0.14}
# Bent over, the 2xc's hips creep at their torque limit, which only the finer physics shows.
training:
  steps: 8_000_000
  polish: 1_000_000
  rewards: {impact: 4.0, survival: 4.0, motor_position: 2.0, stance: 6.0}
  set:
    rewards.stance.std: [1.0, 0.4]  # or it ends twisted, and `walk` falls as it sets off
    observations.actor: {obstacle: true, mean_gravity: true, body_rate_trend: true}
    observations.privileged: {conditions: true, sole_places: true}
    ppo.optimizer: soap
    randomisation: {conditions: [harsh, "harsh,mat=0.0035"], conditions_share: 0.7}

keyframes:
  - {time: 0.0, pose: standing}
  - time: 0.5
    name: arms_up
    torso: {pitch_deg: 6, z: 0.295}
    balance: {x: -0.012}
    feet: {}
    joints: {neck_pitch: -0.3, shoulder_pitch: -1.3, elbow_roll: -0.3, wrist_pitch: 0.0}
  - time: 1.1
    name: reach
    torso: {pitch_deg: 45, z: 0.243}
    balance: {x: -0.011}
    feet: {}
    joints: {shoulder_pitch: -2.1, elbow_roll: 0.2}
  - time: 1.8
    name: elbows_over
    torso: {pitch_deg: 82, z: 0.198}
    balance: {x: 0.012}
    feet: {}
    joints: {neck_pitch: -0.55, shoulder_pitch: -2.55, elbow_roll: 0.75, wrist_pitch: 0.3}
    ties: {height: {joints.shoulder_pitch: -1.5}}
  - time: 2.3
    name: hands_down
    torso: {x: 0.025, z: 0.195, pitch_deg: 93}
    feet: {}
    hands: {x: 0.21, y: 0.1, z: 0.0, pitch_deg: 0}
    joints: {shoulder_pitch: -2.4, elbow_roll: 0.6, wrist_pitch: 0.1}
    ties:
      length: {hands.x: 0.6, torso.x: 0.55}
      distance: {hands.x: 0.7, torso.x: 0.65}
  - {time: 2.65, torso: {x: 0.085, y: 0.035, z: 0.21, pitch_deg: 94}, feet: {}, hands: {}}
  - {time: 2.9, torso: {x: 0.105, z: 0.21}, feet: {}, left_hand: {}, right_hand: {x: 0.265, z: 0.04}}
  - time: 3.15
    torso: {x: 0.13, y: 0.0, z: 0.198}
    feet: {}
    left_hand: {}
    right_hand: {x: 0.315, y: -0.105, z: 0.0}
  - {time: 3.4, torso: {x: 0.135, y: -0.035, z: 0.203}, feet: {}, right_hand: {}, left_hand: {x: 0.265, z: 0.045}}
  - time: 3.7
    name: bridge
    torso: {x: 0.155, y: -0.03, z: 0.198, pitch_deg: 93}
    feet: {}
    right_hand: {}
    left_hand: {x: 0.33, y: 0.105, z: 0.0}
  - time: 4.15
    name: left_leg_back
    torso: {x: 0.168, y: -0.03, z: 0.197, pitch_deg: 94, roll_deg: 6}
    hands: {}
    right_foot: {}
    joints: {left_hip_pitch: -0.2, left_hip_roll: 0.9, left_knee: 0.5, left_ankle_pitch: 0.4}
  - time: 4.55
    name: left_leg_out
    torso: {x: 0.172, y: -0.035, z: 0.197, roll_deg: 10}
    hands: {}
    right_foot: {}
    joints: {left_hip_pitch: -1.2, left_hip_roll: 1.5, left_knee: 0.1}
  - time: 4.95
    name: left_leg_over
    torso: {x: 0.178, y: -0.035, z: 0.195}
    hands: {}
    right_foot: {}
    joints: {left_hip_pitch: -2.33, left_hip_roll: 1.25, left_knee: 0.0, left_ankle_pitch: 0.3}
  - time: 5.25
    torso: {x: 0.18, y: -0.025, z: 0.195, pitch_deg: 91, roll_deg: 6}
    hands: {}
    right_foot: {}
    joints: {left_hip_roll: 0.7, left_knee: 0.25, left_ankle_pitch: 0.1}
  - time: 5.6
    name: left_foot_down
    torso: {x: 0.183, y: -0.01, z: 0.195, pitch_deg: 90, roll_deg: 0}
    hands: {}
    right_foot: {}
    left_foot: {x: 0.205, y: 0.055, z: 0.0, pitch_deg: 0}
    joints: {left_hip_roll: 0.2, left_knee: 0.9}
    ties:
      length: {feet.x: 0.7, balance.x: 0.7}
      distance: {feet.x: 0.8, balance.x: 0.8}
  - {time: 5.9, torso: {x: 0.225, y: 0.025, z: 0.21}, hands: {}, left_foot: {}, joints: {right_hip_pitch: -0.55, right_hip_roll: 0.1, right_knee: 0.1}}
  - time: 6.3
    name: right_leg_back
    torso: {x: 0.25, y: 0.04, z: 0.218, pitch_deg: 97, roll_deg: -6}
    hands: {}
    left_foot: {}
    joints: {right_hip_pitch: -0.3, right_hip_roll: 0.9, right_knee: 0.6, right_ankle_pitch: 0.2}
  - time: 6.7
    name: right_leg_out
    torso: {x: 0.25, y: 0.05, z: 0.218, roll_deg: -10}
    hands: {}
    left_foot: {}
    joints: {right_hip_pitch: -1.4, right_hip_roll: 1.35, right_knee: 0.3}
  - time: 7.1
    name: right_leg_over
    torso: {x: 0.25, y: 0.05, z: 0.218}
    hands: {}
    left_foot: {}
    joints: {right_hip_pitch: -2.3, right_hip_roll: 1.0, right_knee: 0.4, right_ankle_pitch: -0.2}
  - time: 7.55
    name: right_foot_down
    torso: {x: 0.25, y: 0.02, z: 0.2, pitch_deg: 87, roll_deg: 0}
    hands: {}
    left_foot: {}
    right_foot: {x: 0.21, y: -0.04, z: 0.0, pitch_deg: 0}
    joints: {right_hip_roll: 0.0, right_knee: 0.9}
  # A step with each limb makes room to squat, since the hips cannot raise a level trunk.
  - time: 7.8
    torso: {x: 0.265, y: 0.01, z: 0.19}
    feet: {}
    left_hand: {}
    right_hand: {x: 0.37, z: 0.025}
    ties: {length: {hands.x: 0.7, torso.x: 0.7}, distance: {hands.x: 0.8, torso.x: 0.8}}
  - {time: 8.0, torso: {x: 0.28, y: 0.0, z: 0.185, pitch_deg: 83}, feet: {}, left_hand: {}, right_hand: {x: 0.41, z: 0.0}}
  - {time: 8.2, torso: {x: 0.29, y: -0.01, z: 0.185}, right_foot: {}, right_hand: {}, left_hand: {x: 0.37, z: 0.025}, left_foot: {x: 0.215, y: 0.045, z: 0.022}}
  - {time: 8.4, torso: {x: 0.305, y: 0.0, z: 0.178, pitch_deg: 80}, right_foot: {}, right_hand: {}, left_hand: {x: 0.41, z: 0.0}, left_foot: {x: 0.24, y: 0.04, z: 0.0}}
  - {time: 8.6, torso: {x: 0.315, y: 0.01, z: 0.18}, left_foot: {}, hands: {}, right_foot: {x: 0.225, z: 0.02}}
  - {time: 8.8, torso: {x: 0.31, y: 0.0, z: 0.172}, left_foot: {}, hands: {}, right_foot: {x: 0.24, z: 0.0}}
  - {time: 9.3, name: rocked_back, torso: {pitch_deg: 62, z: 0.16}, balance: {x: 0.278}, feet: {}, hands: {}}
  - time: 9.9
    name: squat
    torso: {z: 0.19, pitch_deg: 40}
    balance: {x: 0.24}
    feet: {}
    joints: {shoulder_pitch: -0.2, shoulder_roll: 0.2, shoulder_yaw: 1.57, elbow_roll: -0.5,
             elbow_yaw: -1.57, wrist_pitch: -0.6}
  - {time: 10.8, name: up, pose: standing, feet: {}}
  - {time: 11.1, like: up}
