warpglass_add_part(fdtd light
  SOURCES gprmax results/present.cpp results/stored_fields.cpp results/stored_pattern.cpp scene/checks.cpp scene/design.cpp
          scene/geometry_parameters.cpp scene/parameters.cpp scene/signal_parameters.cpp
          scene/read_grid.cpp scene/read_labels.cpp scene/read_materials.cpp scene/read_model.cpp scene/read_monitors.cpp
          scene/read_objects.cpp scene/read_sources.cpp scene/place_objects.cpp scene/extend_guides.cpp
          scene/material_table.cpp scene/symmetry.cpp
  OPTIONS ${WARPGLASS_LIGHT_OPTIMIZATION})

# Eigen's sparse solvers are slow to compile, so they are kept apart from what changes more often.
# GCC 12 sees a use after free in Eigen's resizing, where there is none.
warpglass_add_part(fdtd mode_solver SOURCES modes/mode_solver.cpp modes/open_rim.cpp
  OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-use-after-free>)

# One run may use several of the update kernels, so they must round alike: only explicit FMAs are fused.
warpglass_add_part(fdtd gpu_solver
  SOURCES solver/solver_cuda.cu solver/solver_resident.cu solver/solver_tiles.cu
  OPTIONS --fmad=false)

# Its wide vectors are only ever passed to inlined functions, so their ABI does not matter.
warpglass_add_part(fdtd cpu_solver SOURCES solver/solver_cpu.cpp OPTIONS -Wno-psabi)

warpglass_add_layer(fdtd USES core io LIBRARIES PkgConfig::HARMINV)
