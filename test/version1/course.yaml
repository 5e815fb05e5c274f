version: 1
obstacles:
  - &chair {type: chair, height: 0.40}
  - {<<: *chair, gap: 0}
  - {type: wall, height: 0.12, gap: 0.8, offset: 0.03, yaw_deg: -5}
  - type: platform
    height:
    gap: 9e-1
  - {type: stairs, height: "0.04", steps: 3}
  - {type: drop}
