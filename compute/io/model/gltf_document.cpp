#include "compute/io/model/gltf_document.hpp"

#include <fmt/format.h>

#include <charconv>

#include "compute/core/errors.hpp"
#include "compute/io/model/gltf_meshopt.hpp"
#include "compute/io/text_file.hpp"

namespace warpglass {
namespace {

std::uint32_t little_endian_word(std::string_view bytes, std::size_t at) {
  std::uint32_t word = 0;
  for (std::size_t i = 4; i-- > 0;) {
    word = word << 8 | static_cast<unsigned char>(bytes[at + i]);
  }
  return word;
}

std::string without_percent_codes(std::string_view uri) {
  std::string name;
  for (std::size_t i = 0; i < uri.size(); ++i) {
    unsigned char letter = uri[i];
    if (letter == '%' && i + 2 < uri.size() &&
        std::from_chars(&uri[i + 1], &uri[i + 2] + 1, letter, 16).ptr == &uri[i + 2] + 1) {
      i += 2;
    }
    name += static_cast<char>(letter);
  }
  return name;
}

}  // namespace

GltfDocument::GltfDocument(const std::string& path, Model& model) : path_(path), files_(path, model) {
  constexpr int deepest = 100;
  std::string_view text = contents_.emplace_back(read_bytes(path, "a model", largest_model_bytes));
  text = text.starts_with("glTF") ? split_binary(text)
                                  : (contents_.back() = read_text_file(path, "a model", largest_model_bytes));
  text = text.substr(0, text.find_last_not_of('\0') + 1);
  root_ = Json::parse(text, [&](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) {
    if (depth > deepest) {
      fail(fmt::format("its JSON is nested more than {} deep", deepest));
    }
    return true;
  });
  // Version 1's exporters wrote a number.
  const Json version = member(root_, "asset").value("version", Json());
  if (!version.is_string() || !version.get<std::string>().starts_with("2")) {
    fail("only version 2 of glTF can be read");
  }
  for (const Json& buffer : member(root_, "buffers")) {
    buffers_.push_back(load_buffer(buffer));
  }
}

void GltfDocument::fail(const std::string& cause) const {
  throw InputError({path_}, "", cause);
}

InputError invalid_gltf(const std::string& path, const nlohmann::json::exception& error) {
  const std::string_view cause = error.what();
  return {{path},
          "",
          fmt::format("it is cut short, or is not valid glTF:{:.300}", cause.substr(cause.find(']') + 1))};
}

/// Returns the JSON chunk.
std::string_view GltfDocument::split_binary(std::string_view file) {
  constexpr std::size_t header = 12;
  constexpr std::size_t chunk_header = 8;
  if (file.size() >= header && little_endian_word(file, 4) != 2) {
    fail("only version 2 of glTF can be read");
  }
  if (file.size() < header + chunk_header || little_endian_word(file, 8) > file.size()) {
    fail(fmt::format("it is cut short, at {} bytes", file.size()));
  }
  file = file.substr(0, little_endian_word(file, 8));
  std::string_view json;
  for (std::size_t at = header; at + chunk_header <= file.size();) {
    const std::size_t length = little_endian_word(file, at);
    const std::string_view chunk = file.substr(at + chunk_header, length);
    if (chunk.size() < length) {
      fail(fmt::format("the chunk at byte {} runs past the end of the file", at));
    }
    if (file.substr(at + 4).starts_with("JSON")) {
      json = chunk;
    } else if (file.substr(at + 4).starts_with("BIN")) {
      binary_chunk_ = chunk;
    }
    at += chunk_header + length;
  }
  return json;
}

std::string GltfDocument::decode_data_uri(std::string_view uri) const {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::array<int, 256> values{};
  values.fill(-1);
  for (std::size_t i = 0; i < digits.size(); ++i) {
    values.at(digits[i]) = static_cast<int>(i);
  }
  std::string bytes;
  std::uint32_t held = 0;
  int bits = 0;
  for (const unsigned char letter : uri.substr(uri.find(',') + 1)) {
    if (values.at(letter) < 0 && letter != '=' && letter > ' ') {
      fail("data that is embedded in it is not in base 64");
    }
    if (values.at(letter) >= 0) {
      held = held << 6 | values.at(letter);
      bits += 6;
    }
    if (bits >= 8) {
      bits -= 8;
      bytes += static_cast<char>(held >> bits);
    }
  }
  return bytes;
}

std::string_view GltfDocument::load_buffer(const Json& buffer) {
  const std::string uri = buffer.value("uri", "");
  // Every view of a fallback buffer is also stored compressed, so its file may well be missing.
  if (const Json* meshopt = meshopt_extension(buffer);
      meshopt != nullptr && meshopt->value("fallback", false)) {
    return {};
  }
  if (uri.empty() && (!binary_chunk_ || !buffers_.empty()) &&
      std::ranges::any_of(member(root_, "bufferViews"),
                          [](const Json& view) { return meshopt_extension(view) != nullptr; })) {
    return {};
  }
  std::string name = fmt::format("buffer {}", buffers_.size());
  std::string_view bytes = binary_chunk_.value_or("");
  if (uri.starts_with("data:")) {
    bytes = contents_.emplace_back(decode_data_uri(uri));
  } else if (!uri.empty()) {
    name = "its buffer " + without_percent_codes(uri);
    const auto path = files_.find(without_percent_codes(uri));
    if (!path) {
      fail(name + " is missing");
    }
    bytes = contents_.emplace_back(read_bytes(*path, "a buffer", largest_model_bytes));
  }
  const std::size_t length = size_in(buffer, "byteLength");
  if (bytes.size() < length) {
    fail(fmt::format("{} is cut short: it should have {} bytes, and has {}", name, length, bytes.size()));
  }
  return bytes.substr(0, length);
}

const GltfDocument::Json& GltfDocument::member(const Json& object, const char* key) {
  static const Json nothing = Json::object();
  const auto found = object.find(key);
  return found == object.end() ? nothing : *found;
}

const GltfDocument::Json& GltfDocument::extension(const Json& object, const char* name) {
  return member(member(object, "extensions"), name);
}

const GltfDocument::Json& GltfDocument::item(const char* list, const Json& index) const {
  const Json& items = member(root_, list);
  if (!index.is_number_unsigned() || index.get<std::size_t>() >= items.size()) {
    fail(fmt::format("it refers to item {:.20} of its {}, and has {}", index.dump(), list, items.size()));
  }
  return items.at(index.get<std::size_t>());
}

std::size_t GltfDocument::size_in(const Json& object, const char* key, std::size_t default_value) const {
  const double size = object.value(key, static_cast<double>(default_value));
  if (!(size >= 0 && size <= largest_model_bytes) || size != std::floor(size)) {
    fail(fmt::format("a {} cannot be {}", key, size));
  }
  return static_cast<std::size_t>(size);
}

/// The bytes that a `buffer`, a `byteOffset` and a `byteLength` name.
std::string_view GltfDocument::stored_bytes(const Json& range, const Json& view_index) const {
  item("buffers", range.at("buffer"));
  const std::string_view buffer = buffers_[range.at("buffer").get<std::size_t>()];
  if (size_in(range, "byteOffset") + size_in(range, "byteLength") > buffer.size()) {
    fail(fmt::format("bufferView {} runs past the end of its buffer", view_index.dump()));
  }
  return buffer.substr(size_in(range, "byteOffset"), size_in(range, "byteLength"));
}

std::string_view GltfDocument::buffer_view(const Json& index) const {
  const Json& view = item("bufferViews", index);
  const Json* meshopt = meshopt_extension(view);
  if (meshopt == nullptr) {
    return stored_bytes(view, index);
  }
  std::string& bytes = decompressed_views_[index.get<std::size_t>()];
  if (bytes.empty()) {
    bytes = decode_meshopt(*this, *meshopt, stored_bytes(*meshopt, index), "bufferView " + index.dump());
  }
  return bytes;
}

int GltfDocument::image(const Json& index) {
  const Json& image = item("images", index);
  const auto [known, is_new] = images_.try_emplace(index.get<std::size_t>());
  if (is_new) {
    const std::string uri = image.value("uri", "");
    const std::string name = fmt::format("in image {}", known->first);
    if (image.contains("bufferView")) {
      known->second = files_.image_from_bytes(buffer_view(image.at("bufferView")), name);
    } else if (uri.starts_with("data:")) {
      known->second = files_.image_from_bytes(decode_data_uri(uri), name);
    } else {
      known->second = files_.image_from_file(without_percent_codes(uri));
    }
  }
  return known->second;
}

}  // namespace warpglass
