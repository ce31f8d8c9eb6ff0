warpglass_add_part(raytracer light
  SOURCES scene/parameters.cpp
  OPTIONS ${WARPGLASS_LIGHT_OPTIMIZATION})

warpglass_add_part(raytracer glsl
  SOURCES glsl sdf/control_flow.cpp sdf/program_builder.cpp
  OPTIONS ${WARPGLASS_LIGHT_OPTIMIZATION})

# Rays are mostly divisions and square roots, and an error of two ulps does not show. The BVH's builder stays exact.
warpglass_add_part(raytracer fast_math
  SOURCES analytic/trace_samples.cu film/film_kernels.cu gpu/megakernel.cu gpu/traversal_kernels.cu
          gpu/wavefront.cu
  OPTIONS --prec-div=false --prec-sqrt=false --ftz=true)

# A vertex must round as it did on its way into the BVH, so only explicit FMAs are fused.
# GCC would copy structures of vectors through memory, where it can keep their members in registers.
warpglass_add_part(raytracer simd_shader
  SOURCES cpu/shader.cpp
  OPTIONS -ffp-contract=off -Wno-psabi $<$<CXX_COMPILER_ID:GNU>:--param=sra-max-scalarization-size-Ospeed=8192>)

warpglass_add_layer(raytracer USES core io
  LIBRARIES embree glslang::glslang glslang::glslang-default-resource-limits)

# The headers that NVRTC needs for a distance field's kernel.
warpglass_embed_sources(warpglass_raytracer field_sources.inc
  compute/core/math/affine.hpp compute/core/math/host_device.hpp compute/core/math/vec.hpp
  compute/raytracer/ray.hpp compute/raytracer/sdf/march.hpp compute/raytracer/sdf/march_rays.cuh)
