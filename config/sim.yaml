# What differs from the nodes' own defaults in simulation, under `lbf sim` and sim.launch.py alike.
# `ros2 param describe` explains each parameter. The bridge is set by flags or launch arguments.

/**/planner:
  ros__parameters:
    autonomy: true  # set off at once; on a robot, a person has to ask
    lockstep: true  # a route is ready in the tick that asks for it, however slow the host

/**:
  ros__parameters:
    simulated: true  # recordings and the web page keep time by /clock

/**/policy:
  ros__parameters:
    lockstep: true  # wait for the planner at every tick, so that a slow host changes nothing
