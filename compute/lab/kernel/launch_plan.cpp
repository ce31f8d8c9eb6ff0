#include "compute/lab/kernel/launch_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "compute/core/text.hpp"
#include "compute/lab/kernel/posted_source.hpp"

namespace warpglass::lab {
namespace {

// CUDA's limits.
constexpr double max_block_threads = 1024;
constexpr std::int64_t deepest_block = 64;
constexpr Sides largest_grid{2147483647, 65535, 65535};

/// One value of each macro.
struct Setting {
  std::vector<std::string> assignments;
  Sides items_per_thread{1, 1, 1};
};

void require_identifier(const Entry& macro) {
  const std::string& name = macro.text("name");
  const auto is_plain = [](unsigned char letter) {
    return letter < 128 && (std::isalnum(letter) != 0 || letter == '_');
  };
  if (!std::all_of(name.begin(), name.end(), is_plain) || std::isdigit(name.front()) != 0) {
    macro.fail("name", in_quotes(name) + " is not a name that C++ allows");
  }
  if (name == "BLOCK_X" || name == "BLOCK_Y" || name == "BLOCK_Z") {
    macro.fail("name", "this macro is the block's own; give its values in [tune]");
  }
}

std::vector<double> distinct(const Numbers& values) {
  std::vector<double> kept;
  std::copy_if(values.begin(), values.end(), std::back_inserter(kept),
               [&](double value) { return std::find(kept.begin(), kept.end(), value) == kept.end(); });
  return kept;
}

/// All combinations of the macros' values, with those as written first.
std::vector<Setting> list_settings(const Scene& scene) {
  std::vector<Setting> settings{{}};
  for (const Entry& macro : scene.entries("macro")) {
    require_identifier(macro);
    const auto axis = macro.choice<std::size_t>("divides");
    const std::vector<double> values = distinct(macro.numbers("values"));
    if (settings.size() * values.size() > max_launches) {
      macro.fail("values", fmt::format("the macros make more than {} combinations", max_launches));
    }
    if (axis > 0 && *std::min_element(values.begin(), values.end()) < 1) {
      macro.fail("values", "a macro that divides the grid must be 1 or more");
    }
    std::vector<Setting> extended;
    for (const Setting& earlier : settings) {
      for (const double value : values) {
        Setting& setting = extended.emplace_back(earlier);
        setting.assignments.push_back(fmt::format("{}={:.0f}", macro.text("name"), value));
        if (axis > 0) {
          auto& items = setting.items_per_thread.at(axis - 1);
          items = static_cast<std::int64_t>(std::min(1e12, static_cast<double>(items) * value));
        }
      }
    }
    settings = std::move(extended);
  }
  return settings;
}

Sides read_block(const Entry& entry, const Sides& fallback = {1, 1, 1}) {
  const Sides block = read_sides(entry, "block", fallback);
  if (volume(block) > max_block_threads || block[2] > deepest_block) {
    entry.fail("block", "a block may have at most 1024 threads, and 64 along z");
  }
  return block;
}

/// All block shapes, with the one as written first. Automatic shapes have from one warp to 1024 threads.
std::vector<Sides> list_blocks(const Scene& scene) {
  const Entry tune = scene.entry("tune");
  const Sides written = read_block(scene.entry("kernel"));
  const bool has_height = read_sides(scene.entry("kernel"), "size")[1] > 1;
  const auto given_or = [&](const char* key, Numbers default_value) {
    return tune.numbers(key).front() > 0 ? distinct(tune.numbers(key)) : std::move(default_value);
  };
  const Numbers widths = given_or(
      "block_x", has_height ? Numbers{4, 8, 16, 32, 64, 128, 256} : Numbers{32, 64, 128, 256, 512, 1024});
  const Numbers heights = given_or(
      "block_y", has_height ? Numbers{1, 2, 4, 8, 16, 32} : Numbers{static_cast<double>(written[1])});
  const double minimum = tune.given("block_x") && (tune.given("block_y") || !has_height) ? 1 : 32;

  std::vector<Sides> blocks{written};
  for (const double height : heights) {
    for (const double width : widths) {
      const Sides block{static_cast<std::int64_t>(width), static_cast<std::int64_t>(height), written[2]};
      if (volume(block) >= minimum && volume(block) <= max_block_threads && block != written) {
        blocks.push_back(block);
      }
    }
  }
  return blocks;
}

/// A source that cannot see the block's macros is compiled once for all shapes.
bool may_use_block_macros(const KernelSource& source) {
  const auto has = [&](const char* part) { return source.text.find(part) != std::string::npos; };
  const bool has_own_header = has("#include \"") || has("#include\"");
  return !has_host_code(source.text) &&
         (has("BLOCK_X") || has("BLOCK_Y") || has("BLOCK_Z") || has_own_header);
}

std::vector<std::string> options_for(const Entry& kernel, const KernelSource& source, const Sides& block,
                                     const Setting& setting) {
  std::vector<std::string> options;
  if (may_use_block_macros(source)) {
    options = {fmt::format("-DBLOCK_X={}", block[0]), fmt::format("-DBLOCK_Y={}", block[1]),
               fmt::format("-DBLOCK_Z={}", block[2])};
  }
  for (const std::string& assignment : setting.assignments) {
    options.push_back("-D" + assignment);
  }
  std::istringstream words(kernel.text("options"));
  for (std::string word; words >> word;) {
    options.push_back(word);
  }
  return options;
}

/// `size` is in threads.
Launch make_launch(const Entry& kernel, const KernelSource& source, const Sides& size, const Sides& block,
                   const Setting& setting) {
  Launch launch{.block = block,
                .busy_threads = volume(size),
                .shared_bytes = kernel.integer("shared_bytes") +
                                kernel.integer("shared_bytes_per_thread") * static_cast<int>(volume(block)),
                .macros = fmt::format("{}", fmt::join(setting.assignments, ", "))};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    launch.grid[axis] = divide_rounding_up(size[axis], block[axis]);
  }
  launch.options = options_for(kernel, source, block, setting);
  return launch;
}

Launch kernel_launch(const Entry& kernel, const KernelSource& source, const Sides& block,
                     const Setting& setting) {
  Sides threads = read_sides(kernel, "size");
  for (std::size_t axis = 0; axis < 3; ++axis) {
    threads[axis] = divide_rounding_up(threads[axis], setting.items_per_thread[axis]);
  }
  Launch launch = make_launch(kernel, source, threads, block, setting);
  launch.grid = read_sides(kernel, "grid", launch.grid);
  launch.busy_threads = std::min(launch.busy_threads, volume(launch.grid) * volume(block));
  launch.name =
      fmt::format("{}×{}{}{}{}", block[0], block[1], block[2] > 1 ? fmt::format("×{}", block[2]) : "",
                  launch.macros.empty() ? "" : ", ", launch.macros);
  return launch;
}

bool fits(const Launch& launch) {
  return std::equal(launch.grid.begin(), launch.grid.end(), largest_grid.begin(), std::less_equal());
}

Launch require_fit(Launch launch, const char* name, const Entry& entry) {
  if (!fits(launch)) {
    entry.fail("size", fmt::format("this needs {} blocks, and CUDA allows {}", fmt::join(launch.grid, "×"),
                                   fmt::join(largest_grid, "×")));
  }
  launch.name = name;
  return launch;
}

}  // namespace

Sides read_sides(const Entry& entry, const char* key, const Sides& fallback) {
  const Numbers& numbers = entry.numbers(key);
  if (numbers == Numbers{0}) {
    return fallback;
  }
  if (numbers.size() > 3 || std::count(numbers.begin(), numbers.end(), 0.0) > 0) {
    entry.fail(key, "expected one to three numbers above 0, for x, y and z");
  }
  Sides sides{1, 1, 1};
  std::copy(numbers.begin(), numbers.end(), sides.begin());
  return sides;
}

std::vector<std::string> options_as_written(const Scene& scene, const KernelSource& source) {
  const Entry kernel = scene.entry("kernel");
  return options_for(kernel, source, kernel.given("block") ? read_block(kernel) : Sides{256, 1, 1},
                     list_settings(scene).front());
}

std::vector<Launch> plan_launches(const Scene& scene, const KernelFile& file) {
  const Entry kernel = scene.entry("kernel");
  const std::vector<Setting> settings = list_settings(scene);
  const std::vector<Sides> blocks = list_blocks(scene);
  if (settings.size() * blocks.size() > max_launches) {
    scene.entry("tune").fail(
        "block_x",
        fmt::format("{} shapes and {} settings of the macros make more than {} launches; list fewer",
                    blocks.size(), settings.size(), max_launches));
  }

  std::vector<Launch> launches;
  if (file.reference) {
    const Entry entry = scene.entry("reference");
    const Launch launch =
        make_launch(kernel, *file.reference, read_sides(entry, "size", read_sides(kernel, "size")),
                    read_block(entry, blocks.front()), settings.front());
    launches.emplace_back(require_fit(launch, "reference", entry)).is_reference = true;
  }
  for (const Setting& setting : settings) {
    for (const Sides& block : blocks) {
      Launch launch = kernel_launch(kernel, file.kernel, block, setting);
      if (launches.size() == file.written_index()) {
        launches.push_back(require_fit(std::move(launch), as_written, kernel));
      } else if (fits(launch)) {
        launches.push_back(std::move(launch));
      }
    }
  }
  return launches;
}

}  // namespace warpglass::lab
