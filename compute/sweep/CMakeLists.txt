warpglass_add_layer(sweep USES core io charts)
target_compile_options(warpglass_sweep PRIVATE ${WARPGLASS_LIGHT_OPTIMIZATION})
