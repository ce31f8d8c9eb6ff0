#pragma once

#include <filesystem>
#include <string>

#include "compute/core/files/atomic_file.hpp"
#include "compute/core/graphics/frame.hpp"

namespace warpglass {

/// Writes 8-bit sRGB, with a scene's text in an iTXt chunk.
void write_png(const AtomicFile& file, const Image& image, const std::string& scene_text);

/// Writes a PNG that is never held whole. `produce` passes its rows, from the top, to its argument.
void write_png_in_bands(const AtomicFile& file, int width, int height, const std::string& scene_text,
                        const std::function<void(const std::function<void(const Image&)>&)>& produce);

/// A PNG file's bytes, with no scene.
std::string png_bytes(const Image& image);

bool has_png_signature(std::string_view bytes);

/// The scene that `write_png` embedded. Throws InputError if there is none.
std::string read_png_scene(const std::filesystem::path& path);

}  // namespace warpglass
