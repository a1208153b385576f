# Generates an interface package from its msg/, srv/ and action/ folders and the <depend> lines
# of its package.xml.
find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)

file(STRINGS package.xml dependencies REGEX "<depend>")
list(TRANSFORM dependencies REPLACE ".*<depend>(.*)</depend>.*" "\\1")
foreach(dependency IN LISTS dependencies)
  find_package(${dependency} REQUIRED)
endforeach()

file(GLOB interfaces CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
  msg/*.msg srv/*.srv action/*.action)
# The release of the embedded runtime.
if(rosidl_generator_c_VERSION VERSION_EQUAL 4.6.6 AND CMAKE_VERSION VERSION_GREATER_EQUAL 3.20)
  include("${CMAKE_CURRENT_LIST_DIR}/shortcuts/shortcuts.cmake")
endif()
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES ${dependencies})

# Nearly all of the compile time goes into parsing the same headers for each small file.
if(NOT CMAKE_UNITY_BUILD)
  foreach(library typesupport_c typesupport_cpp typesupport_fastrtps_c typesupport_fastrtps_cpp
      typesupport_introspection_cpp)
    if(TARGET ${PROJECT_NAME}__rosidl_${library})
      target_precompile_headers(${PROJECT_NAME}__rosidl_${library} PRIVATE
        <algorithm> <array> <functional> <limits> <map> <memory> <sstream> <string> <vector>)
    endif()
  endforeach()
  if(TARGET ${PROJECT_NAME}__rosidl_generator_py)
    target_precompile_headers(${PROJECT_NAME}__rosidl_generator_py PRIVATE <Python.h>)
  endif()
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
