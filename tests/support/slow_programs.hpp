#pragma once

// The programs of tests/programs/slow.cu, and what the profiler should say of each.

#include <algorithm>
#include <array>
#include <ostream>
#include <string>

#include "compute/lab/profile/report/recording_json.hpp"
#include "tests/support/files.hpp"

namespace warpglass::test {

struct SlowProgram {
  const char* name;
  const char* rule;
  int frames;  ///< Enough for a run on a GPU.

  /// "slow.cu:17", for the line that ends with its name.
  std::string line() const {
    const std::vector<std::string> lines = read_lines("tests/programs/slow.cu");
    const auto found = std::find_if(lines.begin(), lines.end(), [&](const std::string& each) {
      return each.ends_with(std::string("// ") + name);
    });
    return "slow.cu:" + std::to_string(found - lines.begin() + 1);
  }

  friend std::ostream& operator<<(std::ostream& out, const SlowProgram& program) {
    return out << program.name;
  }
};

inline constexpr std::array slow_programs{
    SlowProgram{"both-ways", "transfers", 300},     SlowProgram{"same-scene", "transfers", 100},
    SlowProgram{"new-input", "pageable", 100},      SlowProgram{"row-by-row", "transfers", 100},
    SlowProgram{"synchronizing", "waits", 5000},    SlowProgram{"residual", "waits", 5000},
    SlowProgram{"scratch", "allocation", 500},      SlowProgram{"tiny-kernels", "launches", 20000},
    SlowProgram{"host-loop", "host", 100},          SlowProgram{"sleeping", "host", 50},
    SlowProgram{"managed", "transfers", 30},        SlowProgram{"by-columns", "uncoalesced", 100},
    SlowProgram{"uneven-loops", "divergence", 100}, SlowProgram{"literals", "doubles", 100},
    SlowProgram{"one-block", "little-work", 100}};

/// A run on an H100, which scripts/record-on-gpu made.
inline lab::profiler::Recording recorded_program(const std::string& name) {
  return lab::profiler::recording_from_json(read_file("tests/compute/recorded/programs/" + name + ".json"));
}

}  // namespace warpglass::test
