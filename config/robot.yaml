# Parameters on a real robot, under robot.launch.py. Launch arguments override these, and so does
# a file of this form named robot.yaml in the robot's own folder, ~/.config/lbf.

/**/planner:
  ros__parameters:
    autonomy: false  # a person has to ask
