# How the robot meets the floor. Angles are in radians, and `knee` means both knees. The poses were
# tuned by a cross-entropy search over pushes in simulation, for the least force on the head and on
# the whole robot; `lbf eval falls bracing` scores them.
braces:
  - towards_deg: 0  # onto its knees and forearms
    joints: {neck_pitch: -0.27, hip_pitch: -0.46, hip_roll: 0.36, hip_yaw: 0.43, knee: 1.7,
             ankle_pitch: -0.57, ankle_roll: -0.05, shoulder_pitch: -1.28, shoulder_roll: 0.68,
             elbow_roll: -1.4, wrist_pitch: 0.08}
  - towards_deg: 45  # onto its knees and both hands
    joints: {neck_pitch: -0.2, waist_yaw: -0.26, waist_roll: -0.16, left_hip_pitch: -0.17,
             left_hip_roll: -0.11, left_hip_yaw: -0.24, left_knee: 1.02, left_ankle_pitch: -0.88,
             left_ankle_roll: 0.63, right_hip_pitch: -0.48, right_hip_roll: 0.12,
             right_hip_yaw: -0.41, right_knee: 1.2, right_ankle_pitch: -0.61,
             right_ankle_roll: -0.21, left_shoulder_pitch: -1.12, left_shoulder_roll: 0.73,
             left_elbow_roll: -1.14, left_wrist_pitch: 0.2, right_shoulder_pitch: -1.29,
             right_shoulder_roll: 0.58, right_elbow_roll: -0.6, right_wrist_pitch: 0.18}
  - towards_deg: 90  # onto its hip, turning to take the rest on its hands
    joints: {neck_pitch: 0.13, waist_yaw: -0.3, left_hip_pitch: -1.27, left_hip_roll: -0.4,
             left_hip_yaw: -0.03, left_knee: 1.79, left_ankle_pitch: -0.73, left_ankle_roll: -0.92,
             right_hip_pitch: -0.94, right_hip_roll: 0.6, right_hip_yaw: -0.02, right_knee: 1.73,
             right_ankle_pitch: -1.07, left_shoulder_pitch: -0.5, left_shoulder_roll: 0.6,
             left_elbow_roll: -1.14, left_wrist_pitch: -0.55, right_shoulder_pitch: -1.33,
             right_shoulder_roll: 0.23, right_elbow_roll: -0.43, right_wrist_pitch: -0.26}
  - towards_deg: 135  # it sits down, with a hand out to that side
    joints: {neck_pitch: 0.96, waist_yaw: -0.15, waist_roll: -0.1, left_hip_pitch: -1.89,
             left_hip_roll: -0.07, left_hip_yaw: 0.16, left_knee: 1.28, left_ankle_pitch: -1,
             left_ankle_roll: 0.02, right_hip_pitch: -1.43, right_hip_roll: -0.24,
             right_hip_yaw: -0.16, right_knee: 1.3, right_ankle_pitch: -0.71,
             right_ankle_roll: -0.08, left_shoulder_pitch: 0.98, left_shoulder_roll: 0.75,
             left_elbow_roll: -0.5, left_wrist_pitch: -1.09, right_shoulder_pitch: 1.27,
             right_shoulder_roll: -0.02, right_elbow_roll: -0.43, right_wrist_pitch: -1.33}
  - towards_deg: 180  # it sits down onto both hands, with its chin tucked in
    joints: {neck_pitch: 0.62, hip_pitch: -1.08, hip_roll: -0.35, hip_yaw: -0.31,
             ankle_pitch: -0.41, ankle_roll: -0.25, shoulder_pitch: 1.38, shoulder_roll: 0.33,
             elbow_roll: 0.29, wrist_pitch: -1.68}

# Once it has landed, it lets itself down onto whichever faces the floor.
onto_chest:
  - seconds: 1.2
    joints: {waist_yaw: 0, waist_roll: 0, hip_roll: 0, hip_yaw: 0, ankle_roll: 0, neck_pitch: -0.6,
             hip_pitch: -0.09, knee: 0.38, ankle_pitch: -0.29, shoulder_pitch: 0.6,
             shoulder_roll: 0.15, elbow_roll: -2.1, wrist_pitch: -0.42}
onto_back:
  - seconds: 0.8  # onto the elbows first
    joints: {waist_yaw: 0, waist_roll: 0, hip_roll: 0, hip_yaw: 0, ankle_roll: 0, neck_pitch: 0.8,
             hip_pitch: -0.6, knee: 0.38, ankle_pitch: -0.29, shoulder_pitch: 1, shoulder_roll: 0.2,
             elbow_roll: -1.5, wrist_pitch: -1.22}
  - seconds: 0.6
    joints: {hip_pitch: -0.3, shoulder_pitch: 0.17, shoulder_roll: 0.09, elbow_roll: -0.52}
# If it then still leans on something, it folds its legs to slide down that, and tries again.
off_a_wall:
  - seconds: 1.0
    joints: {hip_pitch: -0.6, knee: 2, ankle_pitch: -1}
