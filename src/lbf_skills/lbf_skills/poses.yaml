# The first pose that fits is the one recognised, so the strict ones come first.
version: 1
poses:
  standing:
    tilt_tolerance_deg: 20
    joints: &home
      {hip_pitch: -0.091312, knee: 0.380812, ankle_pitch: -0.2895,
       shoulder_pitch: 0.174533, shoulder_roll: 0.087266, shoulder_yaw: 1.570796,
       elbow_roll: -0.523599, elbow_yaw: -1.570796, wrist_pitch: -1.22173}
    joint_tolerance: {hip_pitch: 0.8, hip_roll: 0.5, knee: 1.1}

  low_crawling:  # as crawling, with the knees out to the sides and the elbows bent
    pitch_deg: 77
    tilt_tolerance_deg: 20
    joints:
      {neck_pitch: -0.6, hip_pitch: -2.009, hip_roll: 0.902, hip_yaw: -0.551, knee: 1.764,
       ankle_pitch: -1.372, ankle_roll: -1.014, shoulder_pitch: -1.014, shoulder_roll: 0.082,
       shoulder_yaw: 1.591, elbow_roll: -1.778, elbow_yaw: -1.547, wrist_pitch: 1.448,
       wrist_roll: -0.06}
    joint_tolerance:
      {hip_pitch: 0.7, hip_roll: 0.4, knee: 0.7, ankle_roll: 0.45, shoulder_pitch: 0.75,
       elbow_roll: 0.6, wrist_pitch: 0.7}

  crawling:  # on hands and feet, knees clear of the floor
    pitch_deg: 78
    tilt_tolerance_deg: 22
    joints:
      {neck_pitch: -0.55, hip_pitch: -2.006, knee: 1.705, ankle_pitch: -1.06,
       shoulder_pitch: -0.994, shoulder_roll: 0.093, shoulder_yaw: 1.576,
       elbow_roll: -0.867, elbow_yaw: -1.538, wrist_pitch: 0.501, wrist_roll: -0.073}
    joint_tolerance: {hip_pitch: 0.65, knee: 0.75, shoulder_pitch: 0.75, elbow_roll: 0.9}

  seated:
    tilt_tolerance_deg: 25
    joints: {<<: *home, hip_pitch: -1.57, knee: 0.3}
    joint_tolerance: {hip_pitch: 0.4, knee: 0.7}

  prone: {pitch_deg: 90, tilt_tolerance_deg: 50, joints: *home, fallen: true}
  supine: {pitch_deg: -90, tilt_tolerance_deg: 50, joints: *home, fallen: true}
  left_side: {pitch_deg: 90, roll_deg: -90, tilt_tolerance_deg: 55, joints: *home, fallen: true}
  right_side: {pitch_deg: 90, roll_deg: 90, tilt_tolerance_deg: 55, joints: *home, fallen: true}
