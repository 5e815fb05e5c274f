# A trot on hands and feet: each hand steps with the opposite foot.
version: 1
kind: gait
start: crawling
end: crawling
gait:
  speeds: {forward: [-0.1, 0.22], sideways: 0.05, turn: 0.7}
  ground: {edge: 0.01, slope_deg: 2, clearance: 0.33, width: 0.36}
  cruise: 0.19
  gaze: [0.0, -0.55]
  gaze_overhead: [2.3, 0.0]
training:
  steps: 6_000_000
  polish: 1_000_000
  rewards: {survival: 3.0, turn_rate: 4.0, clearance: 0.5, body_height: 1.0, motor_position: 2.0}
  set:
    # Higher than it claims, since the cameras miss some edges of that size.
    terrain: {term: rugs, count: 2, height: [0.003, 0.015], steepness: [0.3, 1.1]}
    commands: {pace: [0.2, 1.1], manoeuvres: 0.5}
    observations.actor: {mean_body_rate: true, action_trend: true, command_delay: true}
    # With a long delay it tends to veer, whatever it is told.
    randomisation: {conditions: [harsh, "harsh,delay=3"], conditions_share: 0.8}

keyframes:
  - {time: 0.0, name: rest, pose: crawling, hands: {}, feet: {}}
  - {time: 0.02, like: rest}
  - time: 0.16
    name: left_hand_up
    torso: {x: 0.0, y: 0.0, z: 0.172}
    left_hand: {z: 0.022}
    right_foot: {z: 0.018}
    right_hand: {}
    left_foot: {}
  - {time: 0.30, like: rest}
  - {time: 0.34, like: rest}
  - {time: 0.48, mirror: left_hand_up}
  - {time: 0.62, like: rest}
  - {time: 0.64, like: rest}
