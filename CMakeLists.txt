cmake_minimum_required(VERSION 3.25)
project(Warpglass VERSION 0.1.0 LANGUAGES C CXX)

option(WARPGLASS_CUDA "Build the CUDA back ends where nvcc is found" ON)
option(WARPGLASS_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(WARPGLASS_WERROR "Treat compiler warnings as errors" OFF)
option(WARPGLASS_UNITY "Compile each folder's files together: faster from scratch, and slower after an edit" OFF)

include(cmake/Toolchain.cmake)
include(cmake/Unity.cmake)
include(cmake/Cuda.cmake)

add_subdirectory(compute)
add_subdirectory(widgets)
add_subdirectory(app)

if(WARPGLASS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
