# Each hand steps outwards with the opposite foot, and the body sinks between them.
version: 1
kind: transition
start: crawling
end: low_crawling
training: {steps: 150_000, set: {randomisation.conditions: harsh}}

keyframes:
  - {time: 0.0, pose: crawling}
  - {time: 0.3, torso: {x: 0.0, z: 0.162}, hands: {}, feet: {}}
  - time: 0.48
    torso: {x: 0.0, z: 0.158}
    left_hand: {x: 0.128, z: 0.035}
    right_foot: {x: -0.1, y: -0.075, z: 0.022}
    right_hand: {}
    left_foot: {}
  - time: 0.66
    torso: {x: 0.0, z: 0.152}
    left_hand: {x: 0.151, y: 0.106, z: 0.0}
    right_foot: {x: -0.114, y: -0.116, z: 0.0}
    right_hand: {}
    left_foot: {}
  - {time: 0.8, torso: {x: 0.0, z: 0.15}, hands: {}, feet: {}}
  - time: 0.98
    torso: {x: 0.0, z: 0.148}
    right_hand: {x: 0.128, z: 0.035}
    left_foot: {x: -0.1, y: 0.075, z: 0.022}
    left_hand: {}
    right_foot: {}
  - time: 1.16
    torso: {x: 0.0, z: 0.142}
    hands: {x: 0.151, y: 0.106, z: 0.0}
    feet: {x: -0.114, y: 0.116, z: 0.0}
  - {time: 1.8, name: low, pose: low_crawling, hands: {}, feet: {}}
  - {time: 2.0, like: low}
