warpglass_add_layer(charts USES core)
target_compile_options(warpglass_charts PRIVATE ${WARPGLASS_LIGHT_OPTIMIZATION})
