<?xml version="1.0"?>
<package format="3">
  <name>lbf_motion</name>
  <version>0.1.0</version>
  <description>Keyframes to a motion that physics can follow.</description>
  <maintainer email="lbf@example.org">the lbf authors</maintainer>
  <license>MIT</license>

  <exec_depend>lbf_common</exec_depend>
  <exec_depend>lbf_description</exec_depend>
  <exec_depend>lbf_sim</exec_depend>
  <exec_depend>lbf_skills</exec_depend>
  <exec_depend>python3-mujoco-pip</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
