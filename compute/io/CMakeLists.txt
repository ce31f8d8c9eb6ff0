warpglass_add_part(io light
  SOURCES model/gltf.cpp model/gltf_clip.cpp model/gltf_document.cpp model/gltf_fixtures.cpp
          model/gltf_material.cpp model/gltf_nodes.cpp model/mtl.cpp
          results/manifest.cpp results/output_set.cpp results/ownership.cpp results/unrecorded.cpp
          results/run_archive.cpp results/stored_run.cpp data/csv_reader.cpp data/measurement.cpp data/touchstone.cpp
  OPTIONS ${WARPGLASS_LIGHT_OPTIMIZATION})

warpglass_add_layer(io
  USES core
  LIBRARIES HDF5::HDF5 meshoptimizer::meshoptimizer OpenEXR::OpenEXR PkgConfig::DRACO PkgConfig::STB PkgConfig::WEBP
            PNG::PNG tomlplusplus::tomlplusplus ZLIB::ZLIB)

include(${PROJECT_SOURCE_DIR}/cmake/EmbedScenes.cmake)
warpglass_embed_scenes(examples)
warpglass_embed_scenes(templates)
