# Installed with the library. These are macros because a function cannot enable a language.

macro(warpglass_enable_cuda)
  set(CMAKE_CUDA_STANDARD 17) # for CMake's own test of the compiler
  enable_language(CUDA)
  if(CMAKE_VERSION VERSION_LESS 3.25.2)
    # Debian 12's CMake does not know that nvcc speaks C++20.
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  endif()
  set(CMAKE_CUDA_STANDARD 20)
endmacro()

# Adds sources that launch kernels to a target. They are compiled as CUDA if Warpglass was, and else as C++.
macro(warpglass_add_kernels target)
  target_sources(${target} PRIVATE ${ARGN})
  get_target_property(warpglass_architectures warpglass::compute WARPGLASS_CUDA_ARCHITECTURES)
  if(warpglass_architectures)
    if(NOT CMAKE_CUDA_COMPILER)
      set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
    endif()
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
      set(CMAKE_CUDA_ARCHITECTURES ${warpglass_architectures} CACHE STRING "The GPUs to build for")
    endif()
    warpglass_enable_cuda()
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CUDA)
    set_target_properties(${target} PROPERTIES CUDA_STANDARD 20 CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}")
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>")
  else()
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CXX)
  endif()
endmacro()
