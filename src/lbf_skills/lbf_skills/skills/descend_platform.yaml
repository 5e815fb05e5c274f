# Backwards: each leg reaches over the edge for the floor, then the hands walk after them.
version: 1
kind: terrain
start: crawling
end: standing
reliability: 0.92
entry: {edge: far, backwards: true, distance: [0.1, 0.17], angle_deg: 9, height: [0.06, 0.18]}
terrain: {type: platform, height: 0.11}
training:
  steps: 3_000_000
  set:
    observations.actor.obstacle: true
    randomisation: {conditions: harsh, conditions_share: 0.6, stiffening: [1.2, 1.9]}
    randomisation.measurement.distance: 0.022  # the edge was last seen before the turn

keyframes:
  - {time: 0.0, pose: crawling}
  - time: 0.3
    torso: {x: -0.03, y: -0.01, z: 0.165, pitch_deg: 72}
    hands: {}
    feet: {}
    ties: {distance: {hands.x: -0.5, torso.x: -0.2}, height: {hands.x: -0.1}}
  - {time: 0.5, torso: {x: -0.035, z: 0.165}, feet: {}, right_hand: {}, left_hand: {x: 0.07, z: 0.03}}
  - {time: 0.7, torso: {x: -0.035, y: 0.0, z: 0.163}, feet: {}, right_hand: {}, left_hand: {x: 0.04, y: 0.11, z: 0.0}}
  - {time: 0.9, torso: {x: -0.035, y: 0.008, z: 0.165}, feet: {}, left_hand: {}, right_hand: {x: 0.07, z: 0.03}}
  - {time: 1.1, torso: {x: -0.03, y: -0.01, z: 0.165}, feet: {}, left_hand: {}, right_hand: {x: 0.04, y: -0.11, z: 0.0}}
  - {time: 1.4, torso: {x: -0.025, y: -0.018, z: 0.17, roll_deg: 4}, hands: {}, right_foot: {}, left_foot: {x: -0.15, z: 0.04}}
  - time: 1.75
    name: left_leg_back
    torso: {x: -0.035, z: 0.165}
    hands: {}
    right_foot: {}
    left_foot: {x: -0.26, y: 0.045, z: 0.025, pitch_deg: 25}
    ties: {distance: {feet.x: -0.7, torso.x: -0.45}}
  - time: 2.3
    name: left_toe_down
    torso: {x: -0.055, y: -0.005, z: 0.148, pitch_deg: 68, roll_deg: -5}
    hands: {}
    right_foot: {}
    left_foot: {x: -0.238, y: 0.04, z: -0.071, pitch_deg: 45}
    ties:
      height: {left_foot.z: -0.75, left_foot.x: -0.3, left_foot.pitch_deg: 150, right_foot.y: -0.7,
               torso.z: -0.3, torso.x: -0.3, torso.pitch_deg: -60}
  - {time: 2.55, torso: {x: -0.055, y: 0.012, z: 0.149}, hands: {}, left_foot: {}, right_foot: {x: -0.105, z: 0.005}}
  - time: 2.9
    torso: {x: -0.06, y: 0.015, z: 0.149}
    hands: {}
    left_foot: {}
    right_foot: {x: -0.2, y: -0.05, z: 0.04}
    ties: {height: {right_foot.x: -0.4, torso.z: -0.4}}
  - time: 3.2
    name: right_leg_back
    torso: {x: -0.075, z: 0.145, roll_deg: 0}
    hands: {}
    left_foot: {x: -0.247, z: -0.083, pitch_deg: 30}
    right_foot: {x: -0.275, z: 0.015, pitch_deg: 25}
    ties: {height: {left_foot.z: -0.9, right_foot.z: -0.5, torso.z: -0.55, torso.x: -0.5}, distance: {torso.x: -0.6}}
  - time: 3.8
    name: feet_down
    torso: {x: -0.125, y: 0.0, z: 0.128, pitch_deg: 64}
    hands: {}
    feet: {x: -0.254, y: 0.04, z: -0.11, pitch_deg: 0}
    ties:
      height: {feet.x: -0.1, feet.y: 0, feet.z: -1, feet.pitch_deg: 0, torso.x: -0.35, torso.z: -0.75,
               torso.pitch_deg: -190}
      distance: {hands.x: -0.8, feet.x: -0.8, torso.x: -0.8, balance.x: -0.8}
  - {time: 4.1, torso: {x: -0.14, y: -0.012, z: 0.13}, feet: {}, right_hand: {}, left_hand: {x: -0.015, z: 0.035}}
  - {time: 4.35, torso: {x: -0.145, y: 0.0, z: 0.128}, feet: {}, right_hand: {}, left_hand: {x: -0.075, z: 0.0}}
  - {time: 4.6, torso: {x: -0.155, y: 0.012, z: 0.13}, feet: {}, left_hand: {}, right_hand: {x: -0.015, z: 0.035}}
  - {time: 4.85, torso: {x: -0.18, y: 0.0, z: 0.13, pitch_deg: 58}, feet: {}, left_hand: {}, right_hand: {x: -0.075, z: 0.0}}
  # The hips cannot raise a trunk that leans far, so the hands push it most of the way.
  - time: 5.35
    name: rocked_back
    torso: {z: 0.095, pitch_deg: 38}
    balance: {x: -0.24}
    feet: {}
    hands: {}
    ties: {height: {balance.x: -0.15, torso.z: -0.6}}
  - time: 5.9
    torso: {z: 0.12, pitch_deg: 18}
    balance: {x: -0.262}
    feet: {}
    joints: {neck_pitch: 0.0, shoulder_pitch: 0.2, elbow_roll: -1.3, wrist_pitch: -0.4}
    ties: {height: {balance.x: -0.1, torso.z: -0.7, torso.pitch_deg: -80}}
  - {time: 6.6, name: up, pose: standing, feet: {}}
  - {time: 6.9, like: up}
