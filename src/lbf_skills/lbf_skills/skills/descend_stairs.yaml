# Head first, one limb at a time, crouched so that the hands can reach down. The planner takes
# `climb_stairs` down as well as up, so this runs only when asked for.
version: 1
kind: manual
start: crawling
end: crawling
gait:
  speeds: {forward: [0.0, 0.14], sideways: 0.03, turn: 0.3}
  cruise: 0.12
  gaze: [0.0, -0.55]
training:
  steps: 3_000_000
  rewards: {clearance: 1.5, limb_height: 1.0, body_velocity: 1.0, stray_contact: 0.3}
  set:
    terrain: {term: rough, edges: 4, rising: 0, reverse: 0, regular: 1, height: [0.028, 0.052],
              tread: [0.145, 0.145], slope_deg: 0, askew_deg: 7}
    commands: crossing
    tracking: cycle_on_terrain
    resets.ticks: 1000

keyframes:
  - time: 0.0
    name: rest
    pose: crawling
    torso: {x: 0.0, z: 0.168, pitch_deg: 80}
    hands: {x: 0.135, y: 0.1, z: 0.0}
    feet: {x: -0.095, y: 0.058, z: 0.0}
  - time: 0.20
    name: left_hand_up
    torso: {x: 0.0, y: -0.014, z: 0.168}
    left_hand: {z: 0.05}
    right_hand: {}
    left_foot: {}
    right_foot: {}
  - {time: 0.40, like: rest}
  - time: 0.60
    name: right_foot_up
    torso: {x: 0.0, y: 0.007, z: 0.168}
    right_foot: {z: 0.055}
    left_hand: {}
    right_hand: {}
    left_foot: {}
  - {time: 0.80, like: rest}
  - {time: 1.00, mirror: left_hand_up}
  - {time: 1.20, like: rest}
  - {time: 1.40, mirror: right_foot_up}
  - {time: 1.60, like: rest}
