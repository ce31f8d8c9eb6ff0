find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# All but main(), so that tests can drive the same window.
file(GLOB sources CONFIGURE_DEPENDS *.cpp *.hpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(warpglass_app STATIC ${sources})
set_target_properties(warpglass_app PROPERTIES AUTOMOC ON)
target_compile_definitions(warpglass_app PUBLIC WARPGLASS_VERSION="${PROJECT_VERSION}")
target_link_libraries(warpglass_app PUBLIC warpglass_widgets PRIVATE nlohmann_json::nlohmann_json)
warpglass_optimize_lightly(warpglass_app)
warpglass_unite_folders(warpglass_app)

add_executable(warpglass main.cpp)
set_target_properties(warpglass PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(warpglass PRIVATE warpglass_app CLI11::CLI11)
warpglass_optimize_lightly(warpglass)
