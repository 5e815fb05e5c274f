# Hands beside the chest, knees under the hips, and push back onto all fours.
version: 1
kind: recovery
start: prone
end: crawling
then: get_up
training: {steps: 2_000_000}

keyframes:
  - {time: 0.0, pose: prone}
  - time: 0.7
    name: elbows_up
    joints: {neck_pitch: -0.6, shoulder_pitch: 0.95, shoulder_roll: 0.15, elbow_roll: -2.1,
             wrist_pitch: -0.42, ankle_pitch: -0.6}
    torso: {pitch_deg: 92}
  - time: 1.5
    name: kneeling
    torso: {x: -0.06, z: 0.115, pitch_deg: 88}
    hands: {z: 0.0, pitch_deg: 0}
    joints: {hip_pitch: -1.6, knee: 1.7, ankle_pitch: -1.6}
  - {time: 2.2, name: up, pose: crawling, torso: {z: 0.171}, hands: {}}
  - {time: 2.5, like: up}
