warpglass_add_part(io light
  SOURCES model/gltf.cpp model/gltf_document.cpp model/gltf_material.cpp model/mtl.cpp
          results/manifest.cpp results/output_set.cpp results/ownership.cpp results/unrecorded.cpp
  OPTIONS ${WARPGLASS_LIGHT_OPTIMIZATION})

warpglass_add_layer(io
  USES core
  LIBRARIES HDF5::HDF5 OpenEXR::OpenEXR PkgConfig::DRACO PkgConfig::STB PNG::PNG tomlplusplus::tomlplusplus)

include(${PROJECT_SOURCE_DIR}/cmake/EmbedExamples.cmake)
warpglass_embed_examples(${CMAKE_CURRENT_BINARY_DIR}/examples.inc)
