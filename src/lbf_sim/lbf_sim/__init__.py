"""The simulated world: terrain, physics, sensors, bridge and referee."""
