cmake_minimum_required(VERSION 3.25)
project(WarpglassPython LANGUAGES C CXX)

# Builds the library too, unless Warpglass_ROOT names the prefix where it is installed.
if(DEFINED ENV{Warpglass_ROOT} OR Warpglass_ROOT)
  find_package(Warpglass REQUIRED)
else()
  set(WARPGLASS_APP OFF CACHE BOOL "")
  add_subdirectory(.. warpglass)
endif()

set(PYBIND11_FINDPYTHON ON)
find_package(pybind11 REQUIRED CONFIG)
find_path(DLPACK_HEADERS dlpack/dlpack.h REQUIRED)

pybind11_add_module(_core NO_EXTRAS arrays.cpp module.cpp run.cpp scene.cpp)
set_target_properties(_core PROPERTIES UNITY_BUILD ON)
# The bindings use internal headers, which are not installed. Those are searched last, so that the public classes
# are laid out as in the library that is linked.
target_compile_options(_core PRIVATE -idirafter${CMAKE_CURRENT_SOURCE_DIR}/..)
target_include_directories(_core SYSTEM PRIVATE ${DLPACK_HEADERS})
target_compile_definitions(_core PRIVATE WARPGLASS_VERSION="${SKBUILD_PROJECT_VERSION}")
target_compile_options(_core PRIVATE -O1 -Wall -Wextra -Wno-missing-field-initializers)
target_link_libraries(_core PRIVATE warpglass::compute)
# Another module in the process may bring a CUDA runtime of its own.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
install(TARGETS _core DESTINATION warpglass)
