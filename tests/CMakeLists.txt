find_package(GTest REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(nlohmann_json REQUIRED)
find_package(Qt6 REQUIRED COMPONENTS Test)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

add_library(test_support STATIC support/files.cpp support/scenes.cpp)
target_link_libraries(test_support PUBLIC warpglass::compute GTest::gmock PRIVATE HDF5::HDF5)
warpglass_optimize_lightly(test_support)

function(warpglass_test name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE test_support ${ARGN})
  warpglass_optimize_lightly(${name})
endfunction()

warpglass_test(window_test window warpglass_app Qt6::Test)
