#include "compute/lab/kernel/launch_inference.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "compute/core/text.hpp"
#include "compute/lab/kernel/launch_plan.hpp"
#include "compute/lab/kernel/posted_source.hpp"
#include "compute/lab/kernel/source_constants.hpp"
#include "compute/lab/kernel/source_text.hpp"

namespace warpglass::lab {
namespace {

// By the number of dimensions. These fill a large GPU.
constexpr std::array<Sides, 3> usual_sizes{{{1 << 22, 1, 1}, {2048, 2048, 1}, {160, 160, 160}}};
constexpr std::array<Sides, 3> usual_blocks{{{256, 1, 1}, {16, 16, 1}, {8, 8, 4}}};

/// Room for a float4 a thread.
constexpr double usual_shared_bytes_per_thread = 16;

/// A name in lower case, without underscores and without the structure that holds it.
std::string folded(const std::string& name) {
  std::string text = lower_case(name.substr(name.rfind('.') + 1));
  std::erase(text, '_');
  return text;
}

bool mentions(const std::string& name, std::initializer_list<std::string_view> parts) {
  return std::any_of(parts.begin(), parts.end(),
                     [&](std::string_view part) { return name.find(part) != std::string::npos; });
}

bool is_one_of(const std::string& name, std::initializer_list<std::string_view> names) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

Numbers as_numbers(const Sides& sides) {
  return {sides.begin(), sides.end()};
}

Sides usual_block(const Signature& signature) {
  Sides block = usual_blocks.at(signature.dimensions - 1);
  while (volume(block) > signature.max_block_threads) {
    *std::max_element(block.rbegin(), block.rend()) /= 2;
  }
  return block;
}

/// Gives the host's variables that mirror template arguments, such as block_size for BLOCK_SIZE, their
/// values.
void define_template_values(const std::string& code, const std::string& kernel, SourceConstants& constants) {
  for (const auto& [name, value] : template_values(code, kernel)) {
    constants.define(name, value);
    constants.define(lower_case(name), value);
    if (mentions(folded(name), {"block"}) && name != lower_case(name) &&
        find_identifier(code, lower_case(name)).empty()) {
      constants.define("threads", value);
    }
  }
}

/// The values that a launch passes. An argument that the source leaves open is given its usual value, so that
/// the grid can be worked out from it.
InferredValues passed_values(const PostedLaunch& launch, const Signature& signature, const Sides& size,
                             SourceConstants& constants) {
  InferredValues values;
  for (std::size_t i = 0; i < std::min(launch.arguments.size(), signature.parameters.size()); ++i) {
    const std::vector<Slot>& slots = signature.parameters[i].members;
    if (slots.size() == 1 && slots.front().kind == Slot::Kind::number) {
      const double value = constants.number(launch.arguments[i]).value_or(usual_value(slots.front(), size));
      constants.define(launch.arguments[i], value);
      values[slots.front().name] = value;
    }
  }
  return values;
}

}  // namespace

double usual_value(const Slot& slot, const Sides& size) {
  const std::string name = folded(slot.name);
  if (slot.fields.empty() || info_of(slot.fields.front().element).is_real) {
    return 0.5;
  }
  const bool is_flat = size[1] == 1;
  const bool is_small =
      mentions(name, {"radius", "offset", "shift", "seed", "flag", "dir", "val", "factor"}) ||
      is_one_of(name, {"s", "r", "b"}) || (is_flat && mentions(name, {"stride", "inc"}));
  if (is_small || slot.item_bytes < sizeof(int)) {
    return 1;
  }
  if (mentions(name, {"iter", "step", "rep", "pass", "loop"})) {
    return 16;
  }
  if (is_flat || mentions(name, {"count", "total", "elements", "pixels"})) {
    return volume(size);
  }
  if (mentions(name, {"height", "rows"}) || name.ends_with('y') || is_one_of(name, {"h", "imageh"})) {
    return static_cast<double>(size[1]);
  }
  return static_cast<double>(size[2] > 1 && (mentions(name, {"depth"}) || name.ends_with('z')) ? size[2]
                                                                                               : size[0]);
}

InferredValues infer_launch(const KernelSource& source, const Signature& signature, Scene& scene) {
  const Entry kernel = scene.entry("kernel");
  const bool has_size = kernel.given("size");
  const bool has_block = kernel.given("block");
  const bool has_shared = kernel.given("shared_bytes") || kernel.given("shared_bytes_per_thread");
  Sides size = has_size ? read_sides(kernel, "size") : usual_sizes.at(signature.dimensions - 1);

  const std::string code = code_with_headers(source);
  PostedLaunch launch = find_launch(code, source.name).value_or(PostedLaunch{});
  launch.configuration.resize(3);
  SourceConstants constants(code, launch.place);
  define_template_values(code, source.name, constants);
  InferredValues values = passed_values(launch, signature, size, constants);

  std::optional<Sides> block = constants.sides(launch.configuration[1]);
  if (!block || volume(*block) > signature.max_block_threads) {
    block = usual_block(signature);
  }
  const std::optional<Sides> grid = has_size ? std::nullopt : constants.sides(launch.configuration[0]);
  for (std::size_t axis = 0; grid && axis < size.size(); ++axis) {
    size[axis] = (*grid)[axis] * (*block)[axis];
  }
  if (!grid) {
    size = signature.is_one_block && !has_size ? *block : size;
    // The source's counts belong to its own grid.
    std::erase_if(values, [](const auto& entry) {
      return entry.second > 1 && entry.second == std::floor(entry.second);
    });
  }

  const SourceLocation place{source.path};
  if (!has_size) {
    scene.set("kernel.size", as_numbers(size), place);
  }
  if (!has_block) {
    scene.set("kernel.block", as_numbers(*block), place);
  }
  if (!has_shared && signature.uses_dynamic_shared_memory) {
    const double bytes = constants.number(launch.configuration[2]).value_or(0);
    scene.set(bytes > 0 ? "kernel.shared_bytes" : "kernel.shared_bytes_per_thread",
              bytes > 0 ? bytes : usual_shared_bytes_per_thread, place);
  }
  // Such a kernel is written for one block size, and may fault in another.
  const bool is_fixed = signature.uses_shared_memory || signature.is_one_block || !signature.reads_block_size;
  if (!has_block && is_fixed && !scene.entry("tune").given("block_x")) {
    scene.set("tune.block_x", Numbers{static_cast<double>((*block)[0])}, place);
    scene.set("tune.block_y", Numbers{static_cast<double>((*block)[1])}, place);
  }
  return values;
}

}  // namespace warpglass::lab
