# Over a sill or a cable, with the timing of `step_up`. Its stride is so long that it falls too
# often for the planner to choose it; `kind: terrain` would let it.
version: 1
kind: manual
start: standing
end: standing
entry: {edge: near, distance: [0.05, 0.09], offset: 0.06, angle_deg: 8, height: [0.01, 0.03],
        length: [0.005, 0.035], gaze: [0.0, 0.9]}
terrain: {type: wall, height: 0.02, length: 0.03}
training:
  steps: 5_000_000
  polish: 1_500_000
  residual: [leg]
  rewards: {survival: 5.0, impact: 2.0, centre_of_mass: 1.0}
  set:
    observations.actor: {obstacle: true, action_trend: true, body_rate_trend: true,
                         mean_gravity: true, mean_joint_strain: true}
    observations.privileged: {sole_places: true, body_rate: true, conditions: true}
    tracking.drift_in_z: true
    terminations: {tilt.radians: 0.5, limb_astray: true}
    ppo: {optimizer: soap, ignored: [arm]}
    randomisation: {conditions: harsh, conditions_share: 0.75}

keyframes:
  - {time: 0.0, pose: standing, feet: {y: 0.049}}  # apart, as `walk` leaves them
  - time: 0.44
    name: weight_right
    torso: {z: 0.29, pitch_deg: 3}
    balance: {x: -0.008, y: -0.024}
    feet: {}
    joints: {shoulder_roll: 0.25}
  - time: 0.64
    name: left_up
    torso: {z: 0.29}
    balance: {x: 0.0, y: -0.029}
    right_foot: {}
    left_foot: {x: -0.014, z: 0.04, pitch_deg: -8}
    ties: {height: {left_foot.z: 1}}
  - time: 0.86
    name: left_across
    torso: {z: 0.283}
    balance: {x: 0.022, y: -0.026}
    right_foot: {}
    left_foot: {x: 0.152, z: 0.043, pitch_deg: -12}
    ties:
      distance: {left_foot.x: 0.6, balance.x: 0.1}
      length: {left_foot.x: 0.6, balance.x: 0.1}
  - time: 1.02
    name: left_down
    torso: {z: 0.27}
    balance: {x: 0.053, y: -0.015}
    right_foot: {}
    left_foot: {x: 0.18, z: 0.002, pitch_deg: -4}
    ties: {height: {left_foot.z: 0}, distance: {balance.x: 0.2}, length: {balance.x: 0.2}}
  - time: 1.26
    torso: {z: 0.275, pitch_deg: 8}
    balance: {x: 0.109, y: 0.010}
    right_foot: {x: -0.019, z: 0.007, pitch_deg: 8}
    left_foot: {z: 0.0, pitch_deg: 0}
    ties: {distance: {balance.x: 0.4}, length: {balance.x: 0.4}}
  - time: 1.6
    name: weight_left
    torso: {z: 0.278, pitch_deg: 13}
    balance: {x: 0.166, y: 0.024}
    right_foot: {x: -0.014, z: 0.023, pitch_deg: 25}
    left_foot: {}
    ties: {distance: {balance.x: 0.6}, length: {balance.x: 0.6}}
  - time: 1.8
    name: right_up
    torso: {z: 0.288, pitch_deg: 11}
    balance: {x: 0.182, y: 0.028}
    right_foot: {x: -0.003, z: 0.066, pitch_deg: 26}
    left_foot: {}
    ties: {height: {right_foot.z: 1}}
  - time: 2.1
    name: right_across
    torso: {z: 0.292, pitch_deg: 5}
    balance: {x: 0.186, y: 0.024}
    right_foot: {x: 0.166, z: 0.04, pitch_deg: 3}
    left_foot: {}
    ties: {distance: {right_foot.x: 0.6}, length: {right_foot.x: 0.6}}
  - time: 2.28
    name: right_down
    torso: {z: 0.292, pitch_deg: 3}
    balance: {x: 0.186, y: 0.015}
    right_foot: {x: 0.18, z: 0.0, pitch_deg: 0}
    left_foot: {}
    ties: {height: {right_foot.z: 0}}
  - {time: 2.74, name: up, pose: standing, torso: {y: 0.0, z: 0.31}, feet: {}}
  - {time: 2.94, like: up}
