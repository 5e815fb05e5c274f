<?xml version="1.0"?>
<package format="3">
  <name>lbf_cli</name>
  <version>0.1.0</version>
  <description>The lbf command.</description>
  <maintainer email="lbf@example.org">the lbf authors</maintainer>
  <license>MIT</license>

  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>cv_bridge</exec_depend>
  <exec_depend>dynamixel_sdk</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>lbf_bringup</exec_depend>
  <exec_depend>lbf_camera</exec_depend>
  <exec_depend>lbf_classifier</exec_depend>
  <exec_depend>lbf_common</exec_depend>
  <exec_depend>lbf_depth</exec_depend>
  <exec_depend>lbf_description</exec_depend>
  <exec_depend>lbf_driver</exec_depend>
  <exec_depend>lbf_eval</exec_depend>
  <exec_depend>lbf_interfaces</exec_depend>
  <exec_depend>lbf_mapper</exec_depend>
  <exec_depend>lbf_motion</exec_depend>
  <exec_depend>lbf_operator</exec_depend>
  <exec_depend>lbf_planner</exec_depend>
  <exec_depend>lbf_policy</exec_depend>
  <exec_depend>lbf_sim</exec_depend>
  <exec_depend>lbf_skills</exec_depend>
  <exec_depend>lbf_training</exec_depend>
  <exec_depend>lbf_viewer</exec_depend>
  <exec_depend>python3-matplotlib</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>python3-psutil</exec_depend>
  <exec_depend>python3-rich</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
