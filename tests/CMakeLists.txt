find_package(Eigen3 REQUIRED)
find_package(GTest REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(hwy REQUIRED)
find_package(meshoptimizer REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(PNG REQUIRED)
find_package(Qt6 REQUIRED COMPONENTS Test)
find_package(rapidcheck REQUIRED)
pkg_check_modules(DRACO REQUIRED IMPORTED_TARGET draco)
pkg_check_modules(GMP REQUIRED IMPORTED_TARGET gmp)
pkg_check_modules(WEBP REQUIRED IMPORTED_TARGET libwebp)
include(GoogleTest)

add_library(test_support OBJECT support/cloths.cpp support/files.cpp support/fractals.cpp support/models.cpp
            support/parsers.cpp support/scenes.cpp)
target_link_libraries(test_support PUBLIC warpglass::compute GTest::gmock PkgConfig::GMP PRIVATE HDF5::HDF5 PNG::PNG)
target_compile_options(test_support PRIVATE ${WARPGLASS_LIGHT_OPTIMIZATION})
warpglass_unity_build(test_support)

function(warpglass_test name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE test_support ${ARGN})
  target_compile_options(${name} PRIVATE ${WARPGLASS_LIGHT_OPTIMIZATION})
  warpglass_unity_build(${name})
endfunction()

warpglass_test(window_test window warpglass_app Qt6::Test)
warpglass_test(document_test app/document warpglass_app Qt6::Test GTest::gtest_main)
warpglass_test(compute_test compute Eigen3::Eigen hwy::hwy meshoptimizer::meshoptimizer PkgConfig::DRACO PkgConfig::WEBP
               rapidcheck GTest::gtest_main)
warpglass_test(command_test app/cli Qt6::Gui nlohmann_json::nlohmann_json GTest::gtest_main)
add_dependencies(command_test warpglass)
add_dependencies(window_test warpglass)

add_executable(speed_bench bench/speed_bench.cpp bench/window_bench.cpp)
target_link_libraries(speed_bench PRIVATE test_support warpglass_app Qt6::Test)

if(WARPGLASS_SANITIZE MATCHES fuzzer)
  add_executable(parser_fuzz fuzz/parser_fuzz.cpp)
  target_link_libraries(parser_fuzz PRIVATE test_support -fsanitize=fuzzer)
endif()

set(time_limit 600) # in seconds, for each test
foreach(test compute_test command_test document_test)
  gtest_discover_tests(${test} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                       PROPERTIES TIMEOUT ${time_limit})
endforeach()

# Each window test gets a virtual display of its own, so that it never disturbs the user's.
set(display ${CMAKE_CURRENT_SOURCE_DIR}/window/with-display)
set_target_properties(window_test PROPERTIES CROSSCOMPILING_EMULATOR ${display})
gtest_discover_tests(window_test DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                     PROPERTIES TIMEOUT ${time_limit})
add_test(NAME HiDpi.DisplayAndNavigation COMMAND ${display} $<TARGET_FILE:window_test> --gtest_filter=*Display*/cpu:Navigation*)
set_tests_properties(HiDpi.DisplayAndNavigation PROPERTIES ENVIRONMENT QT_SCALE_FACTOR=1.5 TIMEOUT ${time_limit})
