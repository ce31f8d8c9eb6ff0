# The layers of warpglass::compute. Each folder of compute/ is an object library, which names the layers that it uses.

# Makes the build of `target` fail if the current folder includes a project header from outside the listed folders.
function(warpglass_restrict_includes target)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  file(GLOB_RECURSE files CONFIGURE_DEPENDS *.cpp *.hpp *.cu *.cuh *.inl)
  set(script ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake)
  add_custom_command(
    OUTPUT includes.checked
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DFOLDER=${folder} "-DALLOWED=${ARGN}" -DSTAMP=includes.checked
            -P ${script}
    DEPENDS ${files} ${script}
    COMMENT "Checking the includes of ${folder}"
    VERBATIM)
  # As one of the target's own sources, it would wait for every layer below to be compiled.
  add_custom_target(${target}_includes DEPENDS includes.checked)
  add_dependencies(${target} ${target}_includes)
endfunction()

# Files named *.cu or *_cuda.cpp need the CUDA Toolkit, and without_cuda.cpp replaces them in a build without it.
function(warpglass_filter_cuda_sources variable)
  set(replacements ${${variable}})
  list(FILTER replacements INCLUDE REGEX "/without_cuda\\.cpp$")
  if(WARPGLASS_HAS_CUDA)
    list(REMOVE_ITEM ${variable} ${replacements})
  else()
    list(FILTER ${variable} EXCLUDE REGEX "(\\.cu|_cuda\\.cpp)$")
    list(APPEND ${variable} ${replacements})
  endif()
  set(${variable} ${${variable}} PARENT_SCOPE)
endfunction()

function(warpglass_add_objects target)
  add_library(${target} OBJECT ${ARGN})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-fno-math-errno>")
  target_link_libraries(warpglass_compute PRIVATE $<BUILD_INTERFACE:${target}>)
  warpglass_unity_build(${target})
endfunction()

# Compiles some of a layer's files as the target warpglass_LAYER_PART, with options of their own. SOURCES are files
# or folders, which must exist, so that a move cannot silently change how a file is compiled.
# Call it before warpglass_add_layer.
function(warpglass_add_part layer part)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;OPTIONS")
  set(sources "")
  foreach(path IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH path)
    if(IS_DIRECTORY ${path})
      file(GLOB_RECURSE path CONFIGURE_DEPENDS ${path}/*.cpp)
    elseif(NOT EXISTS ${path})
      message(FATAL_ERROR "${path} does not exist")
    endif()
    list(APPEND sources ${path})
  endforeach()
  warpglass_filter_cuda_sources(sources)
  if(sources)
    set(target warpglass_${layer}_${part})
    warpglass_add_objects(${target} ${sources})
    target_compile_options(${target} PRIVATE ${arg_OPTIONS})
    target_link_libraries(${target} PRIVATE warpglass_${layer})
    set_property(DIRECTORY APPEND PROPERTY WARPGLASS_PART_SOURCES ${sources})
  endif()
endfunction()

# Adds the target warpglass_LAYER, from the current folder's sources that are in no part. It may include the layers
# in USES and no others. LIBRARIES are other projects' libraries.
function(warpglass_add_layer layer)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.cu)
  get_property(in_parts DIRECTORY PROPERTY WARPGLASS_PART_SOURCES)
  list(REMOVE_ITEM sources ${in_parts})
  warpglass_filter_cuda_sources(sources)
  warpglass_add_objects(warpglass_${layer} ${sources})

  list(TRANSFORM arg_USES PREPEND warpglass_ OUTPUT_VARIABLE targets)
  target_link_libraries(warpglass_${layer} PUBLIC ${targets} ${arg_LIBRARIES})
  target_link_libraries(warpglass_compute PRIVATE ${arg_LIBRARIES})
  list(TRANSFORM arg_USES PREPEND compute/ OUTPUT_VARIABLE folders)
  warpglass_restrict_includes(warpglass_${layer} compute/core ${folders})
endfunction()

# Writes the named files as C++ initializers in `output`, which `target` includes. Paths start from the project's root.
function(warpglass_embed_sources target output)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE paths)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} "-DFILES=${ARGN}" -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=${output}
            -P ${PROJECT_SOURCE_DIR}/cmake/EmbedSources.cmake
    DEPENDS ${paths}
    VERBATIM)
  add_custom_target(${target}_embedded DEPENDS ${output})
  add_dependencies(${target} ${target}_embedded)
endfunction()
