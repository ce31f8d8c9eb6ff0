warpglass_add_layer(fractal USES core io LIBRARIES PkgConfig::MPFR)
