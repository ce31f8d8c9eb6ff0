warpglass_add_part(cloth light
  SOURCES output/present.cpp scene/design.cpp scene/material_parameters.cpp scene/parameters.cpp scene/part_parameters.cpp
  OPTIONS ${WARPGLASS_LIGHT_OPTIMIZATION})

warpglass_add_layer(cloth USES core io)
