# Squat, reach, and tip forward the last centimetre onto the hands.
version: 1
kind: transition
start: standing
end: crawling
entry: {edge: near, distance: [0.26, 0.38], offset: 0.035, angle_deg: 7, height: [0.33, 0.56]}
terrain: {type: chair, height: 0.40}
training:
  steps: 2_000_000
  polish: 1_000_000
  rewards: {survival: 4.0}
  set:
    observations.actor: {action_trend: true, body_rate_trend: true, mean_gravity: true}
    observations.privileged: {body_rate: true, conditions: true, sole_places: true}
    ppo.optimizer: soap
    randomisation: {conditions: [harsh, "harsh,mat=0.0035"], conditions_share: 0.8}

keyframes:
  - {time: 0.0, pose: standing}
  - time: 0.8
    name: squat
    torso: {z: 0.2, pitch_deg: 45}
    balance: {x: -0.005}
    feet: {}
    joints: {neck_pitch: -0.3, shoulder_pitch: -0.6, elbow_roll: -0.5, wrist_pitch: 0.0}
  - time: 1.4
    name: touch
    torso: {pitch_deg: 72}
    balance: {x: 0.062}
    feet: {}
    hands: {x: 0.168, y: 0.112, z: 0.0, pitch_deg: 0}
    joints: {neck_pitch: -0.55}
  - {time: 1.8, name: down, pose: crawling, hands: {}, feet: {}}
  - {time: 2.1, like: down}
