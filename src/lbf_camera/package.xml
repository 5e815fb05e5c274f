<?xml version="1.0"?>
<package format="3">
  <name>lbf_camera</name>
  <version>0.1.0</version>
  <description>The fisheye pair: capture and calibration.</description>
  <maintainer email="lbf@example.org">the lbf authors</maintainer>
  <license>MIT</license>

  <exec_depend>lbf_common</exec_depend>
  <exec_depend>lbf_depth</exec_depend>
  <exec_depend>lbf_description</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>python3-pydantic</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <test_depend>python3-pytest</test_depend>
  <test_depend>python3-scipy</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
