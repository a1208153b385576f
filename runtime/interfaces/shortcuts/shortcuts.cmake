# Makes rosidl's build several times quicker, with the same generated code. It relies on
# how one release of rosidl works, so generate.cmake includes it only for that release. It puts the
# list `interfaces` in another order.

find_package(Python3 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
list(PREPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")

# Each generator calls this for every type of every dependency, and ament's own is a slow loop.
function(normalize_path result path)
  cmake_path(NORMAL_PATH path)
  string(REGEX REPLACE "(.)/$" "\\1" path "${path}")
  set(${result} "${path}" PARENT_SCOPE)
endfunction()

set_property(GLOBAL PROPERTY RULE_LAUNCH_CUSTOM "\"${Python3_EXECUTABLE}\" \
\"${CMAKE_CURRENT_LIST_DIR}/run_generator.py\" \"${PROJECT_BINARY_DIR}/parsed_idl\"")

option(CPP_INTERFACES "Generate the C++ types and their type support, which rclpy never uses" ON)
if(NOT CPP_INTERFACES)
  list(FILTER AMENT_EXTENSIONS_rosidl_generate_idl_interfaces EXCLUDE REGEX "_cpp:")
endif()

# Each library compiles as one file, since most of the time goes into the same headers.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
add_compile_options(-w)  # Or each declaration that two parts repeat gets a warning.

# Within that file, a message must come before the types that use it.
function(add_after_its_parts file)
  file(STRINGS "${file}" fields REGEX "^[ \t]*(${PROJECT_NAME}/)?[A-Z]")
  foreach(field IN LISTS fields)
    string(REGEX MATCH "[A-Z][A-Za-z0-9]*" type "${field}")
    if("msg/${type}.msg" IN_LIST interfaces AND NOT "msg/${type}.msg" IN_LIST ordered)
      add_after_its_parts("msg/${type}.msg")
    endif()
  endforeach()
  set(ordered ${ordered} "${file}" PARENT_SCOPE)
endfunction()
set(ordered "")
foreach(file IN LISTS interfaces)
  if(NOT file IN_LIST ordered)
    add_after_its_parts("${file}")
  endif()
endforeach()
set(interfaces ${ordered})

# The types' descriptions all use the same static names.
function(compile_descriptions_apart)
  get_target_property(sources ${PROJECT_NAME}__rosidl_generator_c SOURCES)
  list(FILTER sources INCLUDE REGEX "__description\\.c$")
  set_source_files_properties(${sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
cmake_language(DEFER CALL compile_descriptions_apart)
