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
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES ${dependencies})

# Nearly all of the compile time goes into parsing the same headers for each small file.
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

ament_export_dependencies(rosidl_default_runtime)
ament_package()
