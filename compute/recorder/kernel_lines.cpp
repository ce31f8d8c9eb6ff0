#include "compute/recorder/kernel_lines.hpp"

#include <cupti_pcsampling.h>

#include <filesystem>
#include <list>
#include <mutex>

#include "compute/core/device/cupti.hpp"
#include "compute/core/owner.hpp"
#include "compute/recorder/channel.hpp"

namespace warpglass::recorder {
namespace {

constexpr std::size_t max_cubin_bytes = std::size_t{64} << 20;

struct Cubins {
  std::mutex mutex;
  std::list<std::string> all;
  std::size_t bytes = 0;
};

Cubins& cubins() {
  static Cubins& instance = *new Cubins;
  return instance;
}

bool holds(std::string_view cubin, std::string_view text) {
  return memmem(cubin.data(), cubin.size(), text.data(), text.size()) != nullptr;
}

const std::string* cubin_of(const char* symbol) {
  const std::string section = std::string(".text.") + symbol + '\0';
  const std::lock_guard lock(cubins().mutex);
  for (const std::string& cubin : cubins().all) {
    if (holds(cubin, section)) {
      return &cubin;
    }
  }
  return nullptr;
}

}  // namespace

void keep_if_it_has_lines(std::string_view cubin) {
  const std::lock_guard lock(cubins().mutex);
  if (cubins().bytes + cubin.size() <= max_cubin_bytes && holds(cubin, ".debug_line")) {
    cubins().all.emplace_front(cubin);
    cubins().bytes += cubin.size();
  }
}

bool has_lines(const char* symbol) {
  return cubin_of(symbol) != nullptr;
}

void send_kernel_lines(const char* symbol, const std::map<std::uint32_t, LineCounters>& instructions) {
  const std::string* cubin = cubin_of(symbol);
  if (cubin == nullptr) {
    return;
  }
  std::map<std::pair<std::uint32_t, std::uint32_t>, LineCounters> lines;
  for (const auto& [offset, counts] : instructions) {
    CUpti_GetSassToSourceCorrelationParams query{.size = CUpti_GetSassToSourceCorrelationParamsSize,
                                                 .cubin = cubin->data(),
                                                 .functionName = symbol,
                                                 .cubinSize = cubin->size(),
                                                 .pcOffset = offset};
    if (WG_CUPTI(cuptiGetSassToSourceCorrelation)(&query) != CUPTI_SUCCESS) {
      continue;
    }
    const Owner<char, std::free> file(query.fileName);
    const Owner<char, std::free> folder(query.dirName);
    const auto path = std::filesystem::path(folder ? folder.get() : "") / (file ? file.get() : "");
    LineCounters& line = lines[{intern(path.lexically_normal().native()), query.lineNumber}];
    line.warp_instructions += counts.warp_instructions;
    line.thread_instructions += counts.thread_instructions;
    line.sectors += counts.sectors;
    line.ideal_sectors += counts.ideal_sectors;
  }
  for (const auto& [place, counts] : lines) {
    send(RecordType::kernel_line, KernelLine{intern(symbol), place.first, place.second, counts});
  }
}

}  // namespace warpglass::recorder
