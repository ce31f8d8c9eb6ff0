# The headers that describe what the recorder sends.
add_library(warpglass_recorder INTERFACE)
if(NOT WARPGLASS_HAS_CUDA OR NOT WARPGLASS_CUPTI OR NOT WARPGLASS_APP)
  return()
endif()
pkg_check_modules(UNWIND REQUIRED IMPORTED_TARGET libunwind)

# The library that is injected into other programs. It carries its own C++ runtime, and exports none of it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(warpglass_injection SHARED ${sources} ../core/device/range_profiler_cuda.cpp)
set_target_properties(warpglass_injection PROPERTIES
  OUTPUT_NAME warpglass-recorder EXPORT_NAME recorder LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  CXX_VISIBILITY_PRESET hidden)
target_include_directories(warpglass_injection PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(warpglass_injection SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS} ${WARPGLASS_CUPTI})
target_compile_definitions(warpglass_injection PRIVATE WARPGLASS_HAS_CUPTI=1 WARPGLASS_CUDA_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
target_compile_options(warpglass_injection PRIVATE -fno-sanitize=all)
target_link_options(warpglass_injection PRIVATE
  -fno-sanitize=all -static-libstdc++ -static-libgcc LINKER:-z,nodelete,-z,defs
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# libunwind could throw exceptions too, so GCC's own unwinder comes first.
target_link_libraries(warpglass_injection PRIVATE gcc_eh PkgConfig::UNWIND ${CMAKE_DL_LIBS})
warpglass_unity_build(warpglass_injection)
warpglass_restrict_includes(warpglass_injection compute/core)
