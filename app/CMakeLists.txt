find_package(CLI11 REQUIRED)
find_package(MPI REQUIRED COMPONENTS C)
find_package(nlohmann_json REQUIRED)

# All but main(), so that tests can drive the same window.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.hpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(warpglass_app STATIC ${sources})
add_library(warpglass::app ALIAS warpglass_app)
set_target_properties(warpglass_app PROPERTIES AUTOMOC ON EXPORT_NAME app)
target_compile_definitions(warpglass_app PUBLIC WARPGLASS_VERSION="${PROJECT_VERSION}" PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_libraries(warpglass_app PUBLIC warpglass_widgets PRIVATE $<BUILD_INTERFACE:CLI11::CLI11> MPI::MPI_C nlohmann_json::nlohmann_json)
target_compile_options(warpglass_app PRIVATE ${WARPGLASS_LIGHT_OPTIMIZATION})
warpglass_unity_build(warpglass_app)
warpglass_restrict_includes(warpglass_app widgets compute/core compute/io compute/charts compute/sweep compute/lab
                            compute/recorder)
if(WARPGLASS_HAS_CUDA)
  target_link_libraries(warpglass_app PRIVATE warpglass_injection)
endif()

add_executable(warpglass main.cpp)
set_target_properties(warpglass PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(warpglass PRIVATE warpglass_app)
target_compile_options(warpglass PRIVATE ${WARPGLASS_LIGHT_OPTIMIZATION})
