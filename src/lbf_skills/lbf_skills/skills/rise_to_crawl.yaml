# The body rises on all four limbs, and then each hand steps inwards with the opposite foot.
version: 1
kind: transition
start: low_crawling
end: crawling
training: {steps: 150_000, set: {randomisation.conditions: harsh}}

keyframes:
  - {time: 0.0, pose: low_crawling}
  - time: 0.7
    torso: {x: 0.0, z: 0.145, pitch_deg: 78}
    hands: {}
    feet: {}
    joints: {neck_pitch: -0.55}
  - time: 0.88
    torso: {x: 0.0, z: 0.15}
    right_hand: {x: 0.128, z: 0.035}
    left_foot: {x: -0.1, y: 0.075, z: 0.022}
    left_hand: {}
    right_foot: {}
  - time: 1.06
    torso: {x: 0.0, z: 0.152}
    right_hand: {x: 0.104, y: -0.112, z: 0.0}
    left_foot: {x: -0.086, y: 0.037, z: 0.0}
    left_hand: {}
    right_foot: {}
  - {time: 1.2, torso: {x: 0.0, z: 0.155}, hands: {}, feet: {}}
  - time: 1.38
    torso: {x: 0.0, z: 0.158}
    left_hand: {x: 0.128, z: 0.035}
    right_foot: {x: -0.1, y: -0.075, z: 0.022}
    right_hand: {}
    left_foot: {}
  - time: 1.56
    torso: {x: 0.0, z: 0.162}
    hands: {x: 0.104, y: 0.112, z: 0.0}
    feet: {x: -0.086, y: 0.037, z: 0.0}
  - {time: 1.9, name: up, pose: crawling, hands: {}, feet: {}}
  - {time: 2.1, like: up}
