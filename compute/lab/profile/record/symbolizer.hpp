#pragma once

#include <map>
#include <span>

#include "compute/lab/profile/record/elf_module.hpp"
#include "compute/lab/profile/recording.hpp"

namespace warpglass::lab::profiler {

struct ModuleAddress {
  std::string module;
  std::uint64_t address = 0;

  auto operator<=>(const ModuleAddress&) const = default;
};

/// Whether a source file is the system's, a compiler's or the CUDA Toolkit's.
bool is_system_source(const std::string& path);

/// Finds the user's own code on stacks, whose frames are innermost first.
class Symbolizer {
 public:
  /// The site of a call of the named CUDA function.
  CallSite call_site(std::span<const ModuleAddress> stack, const std::string& callee);

  /// The site of a sample. Unless the thread was blocked, its stack starts in the signal handler.
  CallSite sample_site(std::span<const ModuleAddress> stack, bool is_blocked);

 private:
  struct UserFrame {
    std::size_t depth = 0;
    SourceFrame frame;
  };

  const ElfModule& module(const std::string& path);
  std::string function_or_file(const ModuleAddress& frame);
  UserFrame find_user_frame(std::span<const ModuleAddress> stack, bool starts_at_instruction);

  std::map<std::string, ElfModule> modules_;
  std::map<ModuleAddress, std::vector<SourceFrame>> frames_;
  std::map<std::pair<std::string, ModuleAddress>, int> groups_;
};

}  // namespace warpglass::lab::profiler
