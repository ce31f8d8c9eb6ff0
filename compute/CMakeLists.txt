find_package(fmt REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(PNG REQUIRED)
find_package(TBB REQUIRED)
find_package(tomlplusplus REQUIRED)
pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET mpfr)

include(${PROJECT_SOURCE_DIR}/cmake/EmbedExamples.cmake)
warpglass_embed_examples(${CMAKE_CURRENT_BINARY_DIR}/examples.inc)

# Each folder is picked up whole. Files named *.cu or *_cuda.cpp need the CUDA Toolkit.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.cu)
if(WARPGLASS_HAS_CUDA)
  list(FILTER sources EXCLUDE REGEX "/without_cuda\\.cpp$")
else()
  list(FILTER sources EXCLUDE REGEX "(\\.cu|_cuda\\.cpp)$")
  list(APPEND sources core/without_cuda.cpp)
endif()

add_library(warpglass_compute STATIC ${sources})
add_library(warpglass::compute ALIAS warpglass_compute)
target_include_directories(warpglass_compute PUBLIC ${PROJECT_SOURCE_DIR} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(warpglass_compute PUBLIC WARPGLASS_HAS_CUDA=$<BOOL:${WARPGLASS_HAS_CUDA}>)
target_compile_options(warpglass_compute PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-fno-math-errno>")
target_link_libraries(warpglass_compute
  PUBLIC fmt::fmt
  PRIVATE HDF5::HDF5 hwy::hwy nlohmann_json::nlohmann_json PkgConfig::MPFR PNG::PNG TBB::tbb
          tomlplusplus::tomlplusplus)
if(WARPGLASS_HAS_CUDA)
  target_link_libraries(warpglass_compute PUBLIC CUDA::cudart_static)
  # Rays are mostly divisions and square roots, and two units in the last place do not show.
  set_source_files_properties(raytracer/kernels.cu PROPERTIES COMPILE_OPTIONS "--prec-div=false;--prec-sqrt=false;--ftz=true")
endif()
