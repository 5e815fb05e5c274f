# How the driver brings the robot to the floor, open loop. The first way that fits is taken. Angles
# are in radians, for both sides. They were tuned by a cross-entropy search in simulation, for the
# least force on the head and the body, with and without a wall 6 cm ahead; `lbf eval faults`
# scores them.
ways:
  # It cannot sit, so it bends its knees and goes onto its back, with its chin tucked in.
  - start: upright
    stuck: hip_pitch
    moves:
      - seconds: 0.94
        joints: {hip_pitch: 0.28, knee: 1.4, ankle_pitch: -0.91, hip_roll: -0.04, hip_yaw: -0.05,
                 shoulder_pitch: 1.7, shoulder_roll: 0.28, elbow_roll: -0.14, wrist_pitch: -1.53,
                 neck_pitch: 1.13, neck_yaw: 0, waist_yaw: 0, waist_roll: 0, ankle_roll: 0,
                 shoulder_yaw: 1.57, elbow_yaw: -1.57, wrist_roll: 0}
      - seconds: 0.43
        joints: {hip_pitch: 0.14, knee: 1.79, ankle_pitch: -0.75, hip_roll: 0.11, hip_yaw: -0.28,
                 shoulder_pitch: 1.34, shoulder_roll: 0, elbow_roll: -0.88, wrist_pitch: 0.05,
                 neck_pitch: 0.57}
      - seconds: 1.43
        joints: {hip_pitch: -0.39, knee: 0.05, ankle_pitch: -0.37, hip_roll: 0.41, hip_yaw: 0.02,
                 shoulder_pitch: -0.72, shoulder_roll: 0.25, elbow_roll: -1.02, wrist_pitch: -1.22,
                 neck_pitch: 1.24}
  # It tips back onto its hands, and folds at the hips to keep its head up.
  - start: upright
    stuck: knee
    moves:
      - seconds: 0.86
        joints: {hip_pitch: -0.38, knee: 1.88, ankle_pitch: 0.29, hip_roll: 0.24, hip_yaw: -0.36,
                 shoulder_pitch: 1.85, shoulder_roll: 0.44, elbow_roll: -0.6, wrist_pitch: -1.18,
                 neck_pitch: 0.96, neck_yaw: 0, waist_yaw: 0, waist_roll: 0, ankle_roll: 0,
                 shoulder_yaw: 1.57, elbow_yaw: -1.57, wrist_roll: 0}
      - seconds: 0.52
        joints: {hip_pitch: -1.97, knee: 1.67, ankle_pitch: 0.33, hip_roll: 0.02, hip_yaw: 0.39,
                 shoulder_pitch: 1.06, shoulder_roll: 0.24, elbow_roll: -1.23, wrist_pitch: -0.83,
                 neck_pitch: 0.48}
      - seconds: 1.29
        joints: {hip_pitch: -1.92, knee: 0.51, ankle_pitch: -0.11, hip_roll: 0.31, hip_yaw: 0.22,
                 shoulder_pitch: 0.36, shoulder_roll: 1.29, elbow_roll: -0.48, wrist_pitch: -1,
                 neck_pitch: 0.63}
  # It squats without the ankles, and sits back.
  - start: upright
    stuck: ankle_pitch
    moves:
      - seconds: 1.32
        joints: {hip_pitch: -1.53, knee: 1.29, ankle_pitch: -0.42, hip_roll: 0.16, hip_yaw: 0.12,
                 shoulder_pitch: 0.55, shoulder_roll: 0.42, elbow_roll: -0.44, wrist_pitch: -0.66,
                 neck_pitch: -0.16, neck_yaw: 0, waist_yaw: 0, waist_roll: 0, ankle_roll: 0,
                 shoulder_yaw: 1.57, elbow_yaw: -1.57, wrist_roll: 0}
      - seconds: 0.69
        joints: {hip_pitch: -1.89, knee: 1.91, ankle_pitch: 0.06, hip_roll: 0.22, hip_yaw: 0.23,
                 shoulder_pitch: 1, shoulder_roll: 0.4, elbow_roll: -0.46, wrist_pitch: -1.2,
                 neck_pitch: 0.96}
      - seconds: 0.87
        joints: {hip_pitch: -2.14, knee: 0.1, ankle_pitch: -0.22, hip_roll: 0.58, hip_yaw: -0.04,
                 shoulder_pitch: -0.15, shoulder_roll: 0.15, elbow_roll: -0.35, wrist_pitch: -0.81,
                 neck_pitch: 0.68}
  # Squat, reach back, sit onto the hands, and lie back.
  - start: upright
    moves:
      - seconds: 0.14  # plant both feet in a slight crouch, which ends a stride
        only_if_stepping: true
        joints: {hip_pitch: -0.25, knee: 0.66, ankle_pitch: -0.43, hip_roll: 0.07, hip_yaw: 0,
                 ankle_roll: -0.07, shoulder_pitch: 0.46, shoulder_roll: 0.49, neck_pitch: 0.76}
      - seconds: 1.48
        joints: {hip_pitch: -1.56, knee: 1.81, ankle_pitch: -0.81, hip_roll: 0.02, hip_yaw: 0.28,
                 shoulder_pitch: 1.1, shoulder_roll: -0.26, elbow_roll: -0.41, wrist_pitch: -0.62,
                 neck_pitch: 0.29, neck_yaw: 0, waist_yaw: 0, waist_roll: 0, ankle_roll: 0,
                 shoulder_yaw: 1.57, elbow_yaw: -1.57, wrist_roll: 0}
      - seconds: 1.26
        joints: {hip_pitch: -2.31, knee: 2, ankle_pitch: 0, hip_roll: 0.46, hip_yaw: -0.17,
                 shoulder_pitch: 0.61, shoulder_roll: -0.04, elbow_roll: 0.01, wrist_pitch: -1.56,
                 neck_pitch: 1.19}
      - seconds: 1.48
        joints: {hip_pitch: -1.55, knee: 0.39, ankle_pitch: -0.1, hip_roll: 0.37, hip_yaw: 0.48,
                 shoulder_pitch: 0.16, shoulder_roll: 0.16, elbow_roll: -0.4, wrist_pitch: -0.55,
                 neck_pitch: 0.14}
  # From all fours: kneel, and sink until the body rests on the floor and cannot drop further.
  - start: crawling
    moves:
      - seconds: 0.92
        joints: {hip_pitch: -1.99, knee: 1.84, ankle_pitch: -1.59, hip_roll: 0.62, hip_yaw: -0.33,
                 shoulder_pitch: -1.45, shoulder_roll: 0.15, elbow_roll: -1.09, wrist_pitch: 0.89,
                 neck_pitch: -0.05, neck_yaw: 0}
      - seconds: 1.5
        joints: {hip_pitch: -1.94, knee: 1.82, ankle_pitch: -1.46, hip_roll: 0.63, hip_yaw: -0.45,
                 shoulder_pitch: -1.51, shoulder_roll: 0.19, elbow_roll: -1.26, wrist_pitch: 0.24,
                 neck_pitch: -0.19}
      - seconds: 1.08
        joints: {hip_pitch: -1.86, knee: 1.98, ankle_pitch: -1.3, hip_roll: 0.68, hip_yaw: -0.65,
                 shoulder_pitch: -1.09, shoulder_roll: -0.28, elbow_roll: -1.82, wrist_pitch: 1.5,
                 neck_pitch: -0.48}
  # It may be under something, so it sinks from where it is, and no part of it rises.
  - start: low_crawling
    moves:
      - seconds: 1.2
        joints: {hip_pitch: -1.6, knee: 1.98, ankle_pitch: -1.3, hip_roll: 1.4, hip_yaw: -0.2,
                 shoulder_pitch: -0.8, shoulder_roll: -0.1, elbow_roll: -2.2, wrist_pitch: 1.6,
                 neck_pitch: -0.6, neck_yaw: 0}
