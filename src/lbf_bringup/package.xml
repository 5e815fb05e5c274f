<?xml version="1.0"?>
<package format="3">
  <name>lbf_bringup</name>
  <version>0.1.0</version>
  <description>The list of nodes, their parameters and the launch files.</description>
  <maintainer email="lbf@example.org">the lbf authors</maintainer>
  <license>MIT</license>

  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>joy</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>lbf_camera</exec_depend>
  <exec_depend>lbf_classifier</exec_depend>
  <exec_depend>lbf_common</exec_depend>
  <exec_depend>lbf_depth</exec_depend>
  <exec_depend>lbf_description</exec_depend>
  <exec_depend>lbf_driver</exec_depend>
  <exec_depend>lbf_mapper</exec_depend>
  <exec_depend>lbf_operator</exec_depend>
  <exec_depend>lbf_planner</exec_depend>
  <exec_depend>lbf_policy</exec_depend>
  <exec_depend>lbf_viewer</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
