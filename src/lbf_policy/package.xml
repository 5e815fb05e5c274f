<?xml version="1.0"?>
<package format="3">
  <name>lbf_policy</name>
  <version>0.1.0</version>
  <description>Runs one skill at 50 Hz and blends into the next.</description>
  <maintainer email="lbf@example.org">the lbf authors</maintainer>
  <license>MIT</license>

  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>lbf_common</exec_depend>
  <exec_depend>lbf_description</exec_depend>
  <exec_depend>lbf_interfaces</exec_depend>
  <exec_depend>lbf_skills</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
