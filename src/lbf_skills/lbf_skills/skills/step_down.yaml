# Off a mat or a low step, with the timing of `step_up`.
version: 1
kind: terrain
start: standing
end: standing
reliability: 0.83
entry: {edge: far, distance: [0.01, 0.08], offset: 0.06, angle_deg: 8, height: [0.01, 0.03],
        gaze: [0.0, 0.9]}
terrain: {type: platform, height: 0.02}
training:
  steps: 4_500_000
  polish: 1_100_000
  residual: [leg]
  rewards: {survival: 5.0, impact: 2.0, centre_of_mass: 1.0}
  set:
    observations.actor: {obstacle: true, action_trend: true, body_rate_trend: true,
                         mean_gravity: true, mean_joint_strain: true}
    observations.privileged: {sole_places: true, body_rate: true, conditions: true}
    terminations.tilt.radians: 0.5
    ppo: {optimizer: soap, ignored: [arm]}
    randomisation: {conditions: harsh, conditions_share: 0.75}

keyframes:
  - {time: 0.0, pose: standing, feet: {y: 0.049}}  # apart, as `walk` leaves them
  - time: 0.44
    name: weight_right
    torso: {z: 0.29, pitch_deg: 3}
    balance: {x: -0.008, y: -0.028}
    feet: {}
    joints: {shoulder_roll: 0.25}
  - time: 0.64
    name: left_up
    torso: {z: 0.29}
    balance: {x: 0.0, y: -0.034}
    right_foot: {}
    left_foot: {x: -0.014, z: 0.02, pitch_deg: -8}
  - time: 0.86
    name: left_across
    torso: {z: 0.277}
    balance: {x: 0.013, y: -0.029}
    right_foot: {}
    left_foot: {x: 0.114, z: 0.018, pitch_deg: -6}
    ties: {distance: {left_foot.x: 0.6, balance.x: 0.1}}
  - time: 1.02
    name: left_down
    torso: {z: 0.262}
    balance: {x: 0.037, y: -0.015}
    right_foot: {}
    left_foot: {x: 0.135, z: -0.018, pitch_deg: -4}
    ties: {height: {left_foot.z: -1, torso.z: -0.7}, distance: {balance.x: 0.2}}
  - time: 1.26
    torso: {z: 0.266, pitch_deg: 8}
    balance: {x: 0.08, y: 0.010}
    right_foot: {x: -0.019, z: 0.007, pitch_deg: 8}
    left_foot: {z: -0.02, pitch_deg: 0}
    ties: {distance: {balance.x: 0.4}}
  - time: 1.6
    name: weight_left
    torso: {z: 0.266, pitch_deg: 13}
    balance: {x: 0.121, y: 0.029}
    right_foot: {x: -0.014, z: 0.023, pitch_deg: 25}
    left_foot: {}
    ties: {distance: {balance.x: 0.6}}
  - time: 1.8
    name: right_up
    torso: {z: 0.272, pitch_deg: 11}
    balance: {x: 0.137, y: 0.035}
    right_foot: {x: -0.003, z: 0.04, pitch_deg: 22}
    left_foot: {}
    ties: {height: {torso.z: -1}}
  - time: 2.1
    name: right_across
    torso: {z: 0.272, pitch_deg: 5}
    balance: {x: 0.141, y: 0.030}
    right_foot: {x: 0.121, z: 0.014, pitch_deg: 3}
    left_foot: {}
    ties: {distance: {right_foot.x: 0.6}}
  - time: 2.28
    name: right_down
    torso: {z: 0.272, pitch_deg: 3}
    balance: {x: 0.141, y: 0.015}
    right_foot: {x: 0.135, z: -0.02, pitch_deg: 0}
    left_foot: {}
    ties: {height: {right_foot.z: -1}}
  - {time: 2.74, name: up, pose: standing, torso: {y: 0.0, z: 0.29}, feet: {}}
  - {time: 2.94, like: up}
