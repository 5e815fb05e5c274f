# The trot of `crawl`, 7 cm lower. The knees point outwards, so they stay clear of the floor.
version: 1
kind: gait
start: low_crawling
end: low_crawling
gait:
  speeds: {forward: [-0.08, 0.15], sideways: 0.04, turn: 0.5}
  ground: {clearance: 0.24, width: 0.36}
  cruise: 0.12
  gaze: [0.0, -0.6]
  gaze_overhead: [2.3, 0.0]
# Corrections are kept small. With the usual weights, the policy undoes the arms' sag and swings its
# hips, which makes the gait 1.5 cm higher and 2 cm wider.
training:
  steps: 200_000
  rewards: {action_size: 10.0, body_height: 0.0, limb_height: 0.5, pose: 0.5}
  set: {randomisation.conditions: harsh}

keyframes:
  - {time: 0.0, name: rest, pose: low_crawling, hands: {}, feet: {}}
  - {time: 0.02, like: rest}
  - time: 0.16
    name: left_hand_up
    torso: {x: 0.0, y: 0.0, z: 0.106}
    left_hand: {z: 0.035}  # the other arm sags by half of this
    right_foot: {z: 0.02}
    right_hand: {}
    left_foot: {}
  - {time: 0.30, like: rest}
  - {time: 0.34, like: rest}
  - {time: 0.48, mirror: left_hand_up}
  - {time: 0.62, like: rest}
  - {time: 0.64, like: rest}
