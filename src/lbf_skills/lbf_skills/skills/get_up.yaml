# Rock back from the hands onto the feet, then rise from the squat.
version: 1
kind: transition
start: crawling
end: standing
entry: {edge: far, distance: [-0.60, -0.22], height: [0.33, 0.56]}
terrain: {type: chair, height: 0.40}
training:
  steps: 4_500_000
  polish: 1_000_000
  rewards: {survival: 4.0}
  set:
    observations.actor: {action_trend: true, body_rate_trend: true, mean_gravity: true}
    observations.privileged: {body_rate: true, conditions: true, sole_places: true}
    ppo.optimizer: soap
    randomisation: {conditions: [harsh, "harsh,mat=0.0035"], conditions_share: 0.8}

keyframes:
  - {time: 0.0, name: rest, pose: crawling}
  - {time: 0.2, like: rest}
  - time: 0.55
    name: rocked_back
    torso: {pitch_deg: 70}
    balance: {x: -0.005}
    feet: {}
    hands: {}
  - time: 1.0
    name: squat
    torso: {z: 0.185, pitch_deg: 52}
    balance: {x: -0.08}
    feet: {}
    joints: {shoulder_pitch: -0.2, shoulder_roll: 0.2, elbow_roll: -0.5, wrist_pitch: -0.6}
  - {time: 1.9, name: up, pose: standing, feet: {}}
  - {time: 2.3, like: up}
