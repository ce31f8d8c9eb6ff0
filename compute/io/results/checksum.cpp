#include "compute/io/results/checksum.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>

#include "compute/core/scene/validation.hpp"

namespace warpglass {
namespace {

/// Files are hashed in blocks of this size. A smaller file's checksum is not cached.
constexpr std::int64_t checksum_block_bytes = 1 << 20;

std::uint64_t read_checksum(const std::string& path, std::int64_t bytes, std::uint64_t sum) {
  std::vector<char> block(std::clamp<std::int64_t>(bytes + 1, 1, checksum_block_bytes));
  for (std::ifstream file(path, std::ios::binary); file;) {
    file.read(block.data(), std::ssize(block));
    add_to_checksum(sum, block.data(), file.gcount());
  }
  return sum;
}

}  // namespace

void add_to_checksum(std::uint64_t& sum, const char* bytes, std::size_t count) {
  for (std::size_t i = 0; i < count; i += sizeof(sum)) {
    std::uint64_t word = 0;
    if (count - i >= sizeof(word)) {
      std::memcpy(&word, bytes + i, sizeof(word));
    } else {
      std::memcpy(&word, bytes + i, count - i);
    }
    sum = ((sum << 5 | sum >> 59) ^ word) * 0x9e3779b97f4a7c15U;
  }
}

std::uint64_t checksum_of_text(std::string_view text) {
  std::uint64_t sum = text.size();
  for (const char letter : text) {
    add_to_checksum(sum, &letter, 1);
  }
  return sum;
}

std::uint64_t checksum_of_file(const std::string& path, std::uint64_t sum) {
  if (std::error_code error; !std::filesystem::is_regular_file(path, error)) {
    return sum;
  }
  const FileStamp stamp = stamp_of(path);
  if (stamp.bytes < checksum_block_bytes) {
    return read_checksum(path, stamp.bytes, sum);
  }

  static std::mutex mutex;
  static std::map<std::pair<std::uint64_t, std::uint64_t>, std::pair<FileStamp, std::uint64_t>> known;
  const std::lock_guard lock(mutex);
  auto& [known_stamp, known_sum] = known[{stamp.inode, sum}];
  if (known_stamp != stamp) {
    known_sum = read_checksum(path, stamp.bytes, sum);
    known_stamp = stamp;
  }
  return known_sum;
}

std::uint64_t checksum_of_inputs(const Scene& scene, const InputFiles& inputs) {
  std::uint64_t sum = 0;
  std::set<std::string> named;
  for (const std::string& path : files_named_by(scene)) {
    sum = checksum_of_file(path, sum);
    named.insert(std::filesystem::absolute(path).string());
  }
  for (const InputFile& input : inputs) {
    sum = named.contains(input.path) ? sum : checksum_of_file(input.path, sum);
  }
  return sum;
}

}  // namespace warpglass
