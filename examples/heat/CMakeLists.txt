cmake_minimum_required(VERSION 3.25)
set(CMAKE_BUILD_TYPE Release CACHE STRING "")
project(Heat LANGUAGES CXX)

# Takes an installed Warpglass or, given -DWARPGLASS_GIT=URL, builds one.
if(WARPGLASS_GIT)
  include(FetchContent)
  FetchContent_Declare(Warpglass GIT_REPOSITORY ${WARPGLASS_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(Warpglass)
else()
  find_package(Warpglass 0.1 REQUIRED COMPONENTS app)
endif()

add_executable(heat)
warpglass_add_kernels(heat heat.cpp)
target_link_libraries(heat PRIVATE warpglass::app)
