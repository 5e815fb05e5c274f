# Parameters on a real robot, under robot.launch.py. Launch arguments override these, and so does
# a file of this form named robot.yaml in the robot's own folder, ~/.config/lbf.

/**/planner:
  ros__parameters:
    autonomy: false  # a person has to ask

# joy 3.3.0 repeats itself only while the pad is quiet, and says nothing of a stick that jitters
# inside its dead zone. That silence would read as letting go, so the dead zone is our node's.
/**/game_controller_node:
  ros__parameters:
    deadzone: 0.0
    coalesce_interval_ms: 20  # or a moving stick sends up to 1,000 messages a second
