warpglass_add_part(lab light
  SOURCES findings report
  OPTIONS ${WARPGLASS_LIGHT_OPTIMIZATION})

warpglass_add_part(lab kernel SOURCES kernel)
warpglass_add_part(lab profile SOURCES profile OPTIONS ${WARPGLASS_LIGHT_OPTIMIZATION})

warpglass_add_layer(lab
  USES core io charts fdtd cloth raytracer fractal recorder
  LIBRARIES OpenCL::OpenCL OpenGL::EGL PkgConfig::LIBDW)

# The source that the lab shows for its variants, and what it compiles at run time.
file(GLOB own_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     cases/* ${PROJECT_SOURCE_DIR}/resources/lab/* ${PROJECT_SOURCE_DIR}/resources/kernels/*)
warpglass_embed_sources(warpglass_lab_light lab_sources.inc
  ${own_sources}
  compute/cloth/solver/substeps.hpp
  compute/cloth/solver/team_cpu.cpp
  compute/cloth/solver/team_cuda.cu
  compute/fdtd/physics/update.hpp
  compute/fdtd/solver/solver_cpu.cpp
  compute/fdtd/solver/solver_cuda.cu
  compute/fractal/direct/escape.hpp
  compute/fractal/direct/solver_cpu.cpp
  compute/fractal/direct/solver_cuda.cu
  compute/lab/apis/opencl_kernel.cpp
  compute/lab/measure/screen.cpp
  compute/raytracer/analytic/trace_samples.hpp
  compute/raytracer/analytic/tracer.hpp
  compute/raytracer/bvh/clustering.hpp
  compute/raytracer/bvh/traversal.hpp
  compute/raytracer/cpu/renderer_cpu.cpp
  compute/raytracer/gpu/megakernel.cu
  compute/raytracer/gpu/traversal_kernels.cu
  compute/raytracer/gpu/wavefront.cu
  compute/raytracer/scene/shapes.hpp
  compute/raytracer/sdf/march.hpp)
