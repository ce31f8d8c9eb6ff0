warpglass_add_layer(core
  LIBRARIES $<BUILD_INTERFACE:Eigen3::Eigen> fmt::fmt hwy::hwy nlohmann_json::nlohmann_json OpenGL::OpenGL TBB::tbb ${CMAKE_DL_LIBS})
target_include_directories(warpglass_core PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(warpglass_core PUBLIC WARPGLASS_HAS_CUDA=$<BOOL:${WARPGLASS_HAS_CUDA}>)

if(WARPGLASS_HAS_CUDA)
  target_link_libraries(warpglass_core PUBLIC CUDA::cudart_static)
  string(REPLACE ";" " " machine_code "${WARPGLASS_MACHINE_CODE}")
  list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_headers)
  target_compile_definitions(warpglass_core
    PUBLIC WARPGLASS_CUDA_HEADERS="${cuda_headers}" WARPGLASS_CUDA_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}"
    PRIVATE WARPGLASS_MACHINE_CODE="${machine_code}" WARPGLASS_HAS_CUPTI=$<BOOL:${WARPGLASS_CUPTI}>)
endif()
if(WARPGLASS_HAS_CUDA AND WARPGLASS_CUPTI)
  target_include_directories(warpglass_core SYSTEM PRIVATE ${WARPGLASS_CUPTI})
endif()
