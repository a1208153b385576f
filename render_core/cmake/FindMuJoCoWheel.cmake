# Defines mujoco::mujoco from the `mujoco` package of Python3_EXECUTABLE. The wheel has the headers
# and the library, but no CMake package. A target of that name that exists already is kept.
if(TARGET mujoco::mujoco)
  return()
endif()
find_package(Python3 REQUIRED COMPONENTS Interpreter)
execute_process(
  COMMAND "${Python3_EXECUTABLE}" -c
    "import importlib.util as u; print(u.find_spec('mujoco').submodule_search_locations[0])"
  OUTPUT_VARIABLE mujoco_folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
file(GLOB mujoco_library "${mujoco_folder}/libmujoco.so.*")
if(NOT mujoco_folder OR NOT mujoco_library)
  message(FATAL_ERROR "MuJoCo is not installed for ${Python3_EXECUTABLE}: pip install mujoco")
endif()
add_library(mujoco::mujoco SHARED IMPORTED GLOBAL)
set_target_properties(mujoco::mujoco PROPERTIES
  IMPORTED_LOCATION "${mujoco_library}"
  INTERFACE_INCLUDE_DIRECTORIES "${mujoco_folder}/include")
