#include "compute/io/results/manifest.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <charconv>
#include <fstream>
#include <nlohmann/json.hpp>

#include "compute/core/files/atomic_file.hpp"
#include "compute/core/text.hpp"
#include "compute/io/results/checksum.hpp"
#include "compute/io/results/unrecorded.hpp"

namespace warpglass {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

/// JSON holds only UTF-8, so the bytes of any other name are percent-encoded, as is the percent sign.
std::string encoded_name(const std::string& name) {
  const bool is_utf8 = valid_utf8(name) == name;
  std::string encoded;
  for (const char letter : name) {
    const auto byte = static_cast<unsigned char>(letter);
    encoded +=
        letter == '%' || (!is_utf8 && byte >= 0x80) ? fmt::format("%{:02X}", byte) : std::string{letter};
  }
  return encoded;
}

std::uint64_t from_hexadecimal(std::string_view digits) {
  std::uint64_t number = 0;
  std::from_chars(digits.begin(), digits.end(), number, 16);
  return number;
}

std::string decoded_name(std::string_view encoded) {
  std::string name;
  for (std::size_t i = 0; i < encoded.size(); i += encoded[i] == '%' ? 3 : 1) {
    name += encoded[i] == '%' ? static_cast<char>(from_hexadecimal(encoded.substr(i + 1, 2))) : encoded[i];
  }
  return name;
}

Json fingerprints_json(const std::map<std::string, Fingerprint>& files) {
  Json json = Json::object();
  for (const auto& [name, file] : files) {
    json[encoded_name(name)] = {{"bytes", file.bytes},
                                {"modified", file.modified},
                                {"checksum", fmt::format("{:016x}", file.checksum)}};
  }
  return json;
}

std::map<std::string, Fingerprint> fingerprints_from(const Json& json) {
  std::map<std::string, Fingerprint> files;
  for (const auto& [name, file] : json.items()) {
    files[decoded_name(name)] = {file.at("bytes"), file.at("modified"),
                                 from_hexadecimal(file.at("checksum").get<std::string>())};
  }
  return files;
}

Json manifest_json(const Manifest& manifest) {
  return {{"source", encoded_name(manifest.source)},
          {"inputs", fingerprints_json(manifest.inputs)},
          {"files", fingerprints_json(manifest.files)}};
}

Manifest manifest_from(const Json& json, JobKind kind) {
  return {kind, decoded_name(json.at("source").get<std::string>()), fingerprints_from(json.at("inputs")),
          fingerprints_from(json.at("files"))};
}

/// Throws Json::exception unless the path is a regular file of JSON.
Json read_json_file(const fs::path& path) {
  std::ifstream file;
  if (std::error_code error; fs::is_regular_file(path, error)) {
    file.open(path);
  }
  return Json::parse(file);
}

/// The file of export manifests. Each user has their own, since one cannot replace another's in a folder such
/// as /tmp.
fs::path export_manifests_file(const fs::path& folder) {
  return folder / fmt::format(".warpglass-exports-{}.json", geteuid());
}

/// An exclusive lock on a file that its holders replace by renaming. It creates the file, and removes it
/// again if it is left empty.
class ReplacedFileLock {
 public:
  explicit ReplacedFileLock(fs::path path) : path_(std::move(path)) {
    for (bool is_current = false; !is_current;) {
      close(descriptor_);
      descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, DEFFILEMODE);
      if (descriptor_ < 0) {
        throw WriteError(path_, std::generic_category().message(errno));
      }
      flock(descriptor_, LOCK_EX);
      struct stat status{};
      is_current = fstat(descriptor_, &status) == 0 && status.st_ino == stamp_of(path_).inode;
    }
  }
  ReplacedFileLock(const ReplacedFileLock&) = delete;
  ReplacedFileLock& operator=(const ReplacedFileLock&) = delete;

  ~ReplacedFileLock() {
    if (stamp_of(path_).bytes == 0) {
      unlink(path_.c_str());
    }
    close(descriptor_);
  }

 private:
  fs::path path_;
  int descriptor_ = -1;
};

}  // namespace

Fingerprint Fingerprint::of(const fs::path& file) {
  const FileStamp stamp = stamp_of(file);
  return {stamp.bytes, stamp.modified, checksum_of_file(file)};
}

bool Fingerprint::matches(const fs::path& file) const {
  // A large file that has kept its size and its time is not read again.
  constexpr std::int64_t large_bytes = 1 << 26;
  const FileStamp stamp = stamp_of(file);
  return stamp.bytes == bytes &&
         ((bytes > large_bytes && stamp.modified == modified) || checksum_of_file(file) == checksum);
}

std::optional<Manifest> read_results_manifest(const fs::path& folder) {
  try {
    const Json summary = read_json_file(folder / summary_file);
    if (!summary.contains("simulation") || !(summary.contains("stages") || summary.contains("convergence"))) {
      return std::nullopt;
    }
    const JobKind kind = summary.contains("stages") ? JobKind::run : JobKind::sweep;
    return summary.contains("manifest") ? manifest_from(summary["manifest"], kind)
                                        : recognize_unrecorded_results(folder, kind);
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

std::string with_manifest(const std::string& summary, const Manifest& manifest) {
  // ordered_json's key lookup is linear, so the long lists are added as text.
  const std::string text = manifest_json(manifest).dump(2);
  std::string indented;
  for (const std::string_view line : lines_of(text)) {
    indented += indented.empty() ? std::string(line) : "\n  " + std::string(line);
  }
  const std::string_view members = trimmed(std::string_view(summary).substr(0, summary.rfind('}')));
  return fmt::format("{},\n  \"manifest\": {}\n}}\n", members, indented);
}

ExportManifests read_export_manifests(const fs::path& folder) {
  try {
    ExportManifests manifests;
    const Json all = read_json_file(export_manifests_file(folder));
    for (const auto& [name, json] : all.items()) {
      manifests[decoded_name(name)] = manifest_from(json, JobKind::exported);
    }
    return manifests;
  } catch (const Json::exception&) {
    return {};
  }
}

void update_export_manifests(const fs::path& folder, const std::function<void(ExportManifests&)>& change) {
  const ReplacedFileLock lock(export_manifests_file(folder));
  ExportManifests manifests = read_export_manifests(folder);
  change(manifests);

  Json all = Json::object();
  for (const auto& [name, manifest] : manifests) {
    if (std::any_of(manifest.files.begin(), manifest.files.end(),
                    [&](const auto& file) { return stamp_of(folder / file.first).exists(); })) {
      all[encoded_name(name)] = manifest_json(manifest);
    }
  }
  write_atomically(export_manifests_file(folder), all.dump(2) + "\n");
}

std::vector<Diagnostic> changed_inputs_of(const fs::path& result) {
  const fs::path folder = result.parent_path();
  ExportManifests manifests = read_export_manifests(folder);
  manifests[summary_file] = read_results_manifest(folder).value_or(Manifest{});

  std::vector<Diagnostic> warnings;
  for (const auto& [name, manifest] : manifests) {
    const auto own = manifest.files.find(result.filename());
    if (own == manifest.files.end() || !own->second.matches(result)) {
      continue;
    }
    for (const auto& [path, input] : manifest.inputs) {
      if (!input.matches(folder / path)) {
        warnings.push_back({{result.string()},
                            "",
                            fmt::format("its input {} has changed since this was written, so a new run will "
                                        "not repeat that result",
                                        path)});
      }
    }
  }
  return warnings;
}

}  // namespace warpglass
