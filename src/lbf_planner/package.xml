<?xml version="1.0"?>
<package format="3">
  <name>lbf_planner</name>
  <version>0.1.0</version>
  <description>Chooses the next skill and brings the robot to where it starts.</description>
  <maintainer email="lbf@example.org">the lbf authors</maintainer>
  <license>MIT</license>

  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
