find_package(Eigen3 REQUIRED)
find_package(embree 3 REQUIRED)
find_package(fmt REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenCL REQUIRED)
find_package(OpenEXR REQUIRED)
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)
find_package(PkgConfig REQUIRED)
find_package(PNG REQUIRED)
find_package(TBB REQUIRED)
find_package(tomlplusplus REQUIRED)
pkg_check_modules(DRACO REQUIRED IMPORTED_TARGET draco)
pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET mpfr)
pkg_check_modules(STB REQUIRED IMPORTED_TARGET stb)

include(${PROJECT_SOURCE_DIR}/cmake/EmbedExamples.cmake)
warpglass_embed_examples(${CMAKE_CURRENT_BINARY_DIR}/examples.inc)

# Builds the files that the patterns match into the program.
function(embed_sources output)
  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${ARGN})
  list(TRANSFORM files PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE paths)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} "-DFILES=${files}" -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=${output}
            -P ${PROJECT_SOURCE_DIR}/cmake/EmbedSources.cmake
    DEPENDS ${paths}
    VERBATIM)
endfunction()

# What the lab shows of its rungs, and what it compiles while it runs.
embed_sources(lab_sources.inc
  lab/cases/* lab/screen.cpp lab/apis/opencl_kernel.cpp */solver_c*.* fdtd/update.hpp cloth/step/substeps.hpp cloth/step/team_* fractal/escape.hpp
  raytracer/*.hpp raytracer/*.cu raytracer/*.cuh raytracer/bvh/*.hpp raytracer/renderer_cpu.cpp
  ${PROJECT_SOURCE_DIR}/resources/lab/* ${PROJECT_SOURCE_DIR}/resources/kernels/*)

# What a distance field's kernel includes.
embed_sources(field_sources.inc
  core/host_device.hpp core/vec.hpp core/affine.hpp raytracer/segment.hpp raytracer/field/march.hpp
  raytracer/field/march_rays.cuh)

# Each folder is picked up whole. Files named *.cu or *_cuda.cpp need the CUDA Toolkit.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.cu)
if(WARPGLASS_HAS_CUDA)
  list(FILTER sources EXCLUDE REGEX "/without_cuda\\.cpp$")
else()
  list(FILTER sources EXCLUDE REGEX "(\\.cu|_cuda\\.cpp)$")
  list(APPEND sources core/without_cuda.cpp lab/without_cuda.cpp)
endif()

add_library(warpglass_compute STATIC ${sources} lab_sources.inc field_sources.inc)
add_library(warpglass::compute ALIAS warpglass_compute)
warpglass_unite_folders(warpglass_compute)
set_target_properties(warpglass_compute PROPERTIES EXPORT_NAME compute EXPORT_PROPERTIES WARPGLASS_CUDA_ARCHITECTURES)
target_compile_features(warpglass_compute PUBLIC cxx_std_20)
target_include_directories(warpglass_compute
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(warpglass_compute PUBLIC WARPGLASS_HAS_CUDA=$<BOOL:${WARPGLASS_HAS_CUDA}>)
target_compile_options(warpglass_compute PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-fno-math-errno>")
target_link_libraries(warpglass_compute
  PUBLIC fmt::fmt
  PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen> PkgConfig::DRACO embree HDF5::HDF5 hwy::hwy nlohmann_json::nlohmann_json OpenCL::OpenCL OpenEXR::OpenEXR
          OpenGL::EGL OpenGL::OpenGL PkgConfig::MPFR PkgConfig::STB PNG::PNG TBB::tbb tomlplusplus::tomlplusplus
          ${CMAKE_DL_LIBS})

# These only describe and report, and build in far less time so.
file(GLOB reporting sweep/*.cpp lab/report/*.cpp lab/user/kernel_*.cpp lab/user/launch_plan.cpp
     cloth/*parameters.cpp fdtd/*parameters.cpp fdtd/*checks.cpp fdtd/read_*.cpp fdtd/gprmax/*.cpp
     io/model/gltf*.cpp io/model/mtl.cpp raytracer/parameters.cpp raytracer/field/compiler.cpp raytracer/field/tokens.cpp)
set_source_files_properties(${reporting} PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-O1>")

# Its wide vectors are only ever passed to inlined functions.
set_source_files_properties(fdtd/solver_cpu.cpp PROPERTIES COMPILE_OPTIONS -Wno-psabi)

# A vertex must round as it did on its way into the BVH, so only explicit multiply-adds fuse.
# GCC would copy structures of vectors through memory, where it can keep their members in registers.
set_source_files_properties(raytracer/lanes/shader.cpp PROPERTIES COMPILE_OPTIONS "-ffp-contract=off;-Wno-psabi;$<$<CXX_COMPILER_ID:GNU>:--param=sra-max-scalarization-size-Ospeed=8192>")

if(WARPGLASS_HAS_CUDA)
  target_link_libraries(warpglass_compute PUBLIC CUDA::cudart_static)
  set_target_properties(warpglass_compute PROPERTIES WARPGLASS_CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}")
  string(REPLACE ";" " " machine_code "${WARPGLASS_MACHINE_CODE}")
  set_source_files_properties(core/devices_cuda.cu PROPERTIES COMPILE_DEFINITIONS "WARPGLASS_MACHINE_CODE=\"${machine_code}\"")
  # The update kernels share a run between them, so they must round alike: only explicit multiply-adds fuse.
  file(GLOB field_updates fdtd/solver_*.cu)
  set_source_files_properties(${field_updates} PROPERTIES COMPILE_OPTIONS --fmad=false)
  list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_headers)
  set_source_files_properties(lab/user/compiler_cuda.cpp core/runtime_compiler_cuda.cpp PROPERTIES COMPILE_DEFINITIONS
    "WARPGLASS_CUDA_HEADERS=\"${cuda_headers}\";WARPGLASS_CUDA_LIBRARIES=\"${CUDAToolkit_LIBRARY_DIR}\"")
  # Rays are mostly divisions and square roots, and two units in the last place do not show.
  file(GLOB tracing raytracer/*.cu)
  set_source_files_properties(${tracing} PROPERTIES COMPILE_OPTIONS "--prec-div=false;--prec-sqrt=false;--ftz=true")
endif()
