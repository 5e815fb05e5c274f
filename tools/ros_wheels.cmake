# The CMake files in the ROS wheels name include folders that do not exist. Nothing needs them.
function(lbf_drop_missing_includes)
  get_directory_property(targets IMPORTED_TARGETS)
  list(FILTER targets INCLUDE REGEX "__rosidl_generator_py$")
  set_property(TARGET ${targets} PROPERTY INTERFACE_INCLUDE_DIRECTORIES "")
endfunction()
cmake_language(DEFER CALL lbf_drop_missing_includes)
