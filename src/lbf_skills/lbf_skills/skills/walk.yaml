version: 1
kind: gait
start: standing
end: standing
gait:
  speeds: {forward: [-0.12, 0.28], sideways: 0.08, turn: 1.0}
  ground: {edge: 0.01, slope_deg: 6}
  cruise: 0.24
  gaze: [0.0, 0.45]
training:
  steps: 16_000_000
  polish: 2_000_000
  residual: [leg]
  rewards: {survival: 5.0, clearance: 0.5, action_rate: 0.3, motor_position: 2.0,
            stance: 5.0, fidget: 8.0}
  set:
    rewards: {motor_position.std: [1.0, 0.4], speed.std: [0.2, 0.09, 0.035, 0.02]}
    # Higher than it claims, since the cameras miss some edges of that size.
    terrain: {term: rugs, count: 3, height: [0.003, 0.015], steepness: [0.3, 1.1]}
    commands: {pace: [0.1, 1.15], manoeuvres: 0.45, pause: 0.25, hold_ticks: [25, 110]}
    resets.ticks: 200  # most falls come as it sets off from where another skill has left it
    terminations.tilt.radians: 0.55
    # Most falls are on the softest mat, with a long delay or much backlash.
    randomisation:
      conditions: [harsh, "harsh,mat=0.0035", "harsh,delay=3", "harsh,mat=0.003,backlash=0.055"]
      conditions_share: 0.8
    observations.actor: {action_trend: true, body_rate_trend: true, mean_body_rate: true,
                         mean_gravity: true, mean_joint_offsets: true, mean_joint_strain: true,
                         command_delay: true}
    ppo: {ignored: [arm], num_envs: 640, desired_kl: 0.015}

keyframes:
  # Slightly crouched: from straight knees, lifting a foot takes more speed than the servos have.
  # The feet are a little apart, or on a soft floor it topples sideways.
  - {time: 0.0, name: rest, pose: standing, torso: {x: 0.006, z: 0.297}, feet: {y: 0.049}}
  - time: 0.14
    name: left_up
    torso: {x: 0.006, y: -0.019, z: 0.297}
    left_foot: {z: 0.025}
    right_foot: {}
  - {time: 0.28, like: rest}
  - {time: 0.42, mirror: left_up}
  - {time: 0.56, like: rest}
