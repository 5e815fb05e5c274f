version: 1
kind: terrain
start: standing
end: standing
then:
entry: {edge: near, distance: [0.1, 0.12], backwards: off, height: [0.05, 0.07]}
terrain: {type: kerb, height: 0.06, boxes: [{x: [0, 0.1], y: [-0.3, 0.3], z: [0, 0.06]}]}
training: {steps: 11_000_000, polish: 1000, residual: [leg], randomise: no}
keyframes:
  - &rest {time: 0.0, name: 08, pose: standing}
  - {time: 0.8, torso: {z: 0.22, pitch_deg: 35}, balance: {x: -1e-2}, feet: {}, hands: null}
  - {time: 1.6, like: 08, left_hand: {z: .3, loose: yes}, joints: {knee: 0.4, left_knee: 0.5}}
  - {<<: *rest, time: 2.4}
