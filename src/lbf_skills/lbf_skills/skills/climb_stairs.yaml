# One limb at a time, lifted high, with the feet set back so that the knees can fold. It feels its
# way, so the treads need not match its stride. It serves for ramps and any rough ground too.
version: 1
kind: gait
start: crawling
end: crawling
gait:
  speeds: {forward: [-0.06, 0.14], sideways: 0.03, turn: 0.4}
  ground: {edge: 0.07, askew_deg: 20, slope_deg: 20, clearance: 0.45, width: 0.45}
  cruise: 0.12
  gaze: [0.0, -0.55]
training:
  steps: 8_000_000
  polish: 700_000
  rewards: {survival: 4.0, speed: 8.0, slip: 2.5}
  set:
    terrain: {edges: 4, share: [0.7, 1.12]}
    observations.actor: {mean_gravity: true, mean_joint_offsets: true, mean_joint_strain: true}
    commands.manoeuvres: 0.15
    randomisation: {conditions: harsh, conditions_share: 0.5}

keyframes:
  - time: 0.0
    name: rest
    pose: crawling
    torso: {x: 0.0, z: 0.178, pitch_deg: 78}
    hands: {x: 0.12, y: 0.095, z: 0.0}
    feet: {x: -0.098, y: 0.06, z: 0.0}
  - time: 0.20
    name: left_hand_up
    torso: {x: 0.0, y: -0.014, z: 0.178}
    left_hand: {z: 0.082}
    right_hand: {}
    left_foot: {}
    right_foot: {}
  - {time: 0.40, like: rest}
  - time: 0.60
    name: right_foot_up
    torso: {x: 0.0, y: 0.007, z: 0.178}
    right_foot: {z: 0.068}
    left_hand: {}
    right_hand: {}
    left_foot: {}
  - {time: 0.80, like: rest}
  - {time: 1.00, mirror: left_hand_up}
  - {time: 1.20, like: rest}
  - {time: 1.40, mirror: right_foot_up}
  - {time: 1.60, like: rest}
