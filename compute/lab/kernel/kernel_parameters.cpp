#include "compute/lab/kernel/kernel_parameters.hpp"

#include <algorithm>

#include "compute/lab/kernel/element.hpp"

namespace warpglass::lab {
namespace {

constexpr double max_items = 1e12;

Parameter text(const char* key, const char* help, bool required = false) {
  return {.key = key, .label = key, .type = Type::text, .initial = "", .required = required, .help = help};
}

Parameter list(const char* key, Range range, const char* help, bool required = false) {
  return {.key = key,
          .label = key,
          .type = Type::integers,
          .initial = Numbers{std::max(range.low, 0.0)},
          .range = range,
          .length = 0,
          .required = required,
          .help = help};
}

Parameter number(const char* key, Type type, double initial, Range range, const char* help,
                 Condition when = {}) {
  return {.key = key,
          .label = key,
          .type = type,
          .initial = initial,
          .range = range,
          .when = std::move(when),
          .help = help};
}

Parameter choice(const char* key, std::vector<std::string> choices, const char* help, Condition when = {}) {
  return {.key = key,
          .label = key,
          .type = Type::choice,
          .initial = choices.front(),
          .choices = choices,
          .when = std::move(when),
          .help = help};
}

Parameter name(const char* help) {
  return {
      .key = "name", .label = "name", .type = Type::name, .initial = "name", .required = true, .help = help};
}

Section kernel_section() {
  return {
      .key = "kernel",
      .label = "Kernel",
      .parameters = {
          text("source", "The CUDA file, relative to this one.", true),
          text(
              "name",
              "The `__global__` function, with its namespace and template arguments if it has any. It may be "
              "left out if the source has only one."),
          list("size", {1, max_items},
               "The items along x, y and z: one to three numbers. The grid covers them. Inferred if left "
               "out."),
          list("block", {1, 1024},
               "The block as written: one to three numbers, which are also the macros BLOCK_X, BLOCK_Y and "
               "BLOCK_Z. Inferred if left out."),
          list("grid", {0, 2147483647},
               "The blocks along each axis, for a kernel that loops. 0 covers `size`."),
          number("shared_bytes", Type::integer, 0, {0, 1e6}, "Dynamic shared memory for each block."),
          number("shared_bytes_per_thread", Type::integer, 0, {0, 1e4},
                 "More of it, for each of a block's threads."),
          number("bytes_per_item", Type::number, 0, {0, 1e15},
                 "The least that an item must read and write. 0 counts each buffer once, and an `inout` one "
                 "twice, or reads the counters if a buffer is inferred."),
          number("flops_per_item", Type::number, 0, {0, 1e15},
                 "Its arithmetic, with a multiply-add as two. 0 takes it from the counters."),
          text("options", "For the compiler, separated by spaces, such as --use_fast_math."),
          number("time_limit", Type::number, 10, {0.1, 600}, "The seconds that one launch may take."),
      }};
}

Section reference_section() {
  return {.key = "reference",
          .label = "Reference",
          .parameters = {
              text("name",
                   "A kernel with the same arguments, whose outputs are right. Without one, the kernel as "
                   "written is the reference."),
              text("source", "Its file, if it is not in the kernel's."),
              list("size", {0, max_items}, "Its items, one for each thread. 0 takes the kernel's."),
              list("block", {0, 1024}, "Its block. 0 takes the kernel's."),
              number("tolerance", Type::number, 1e-5, {0, 1},
                     "For floating-point outputs, relative to the expected value or the buffer's mean "
                     "magnitude, whichever is larger."),
          }};
}

Section argument_section() {
  const Condition buffer{"kind", {"input", "output", "inout", "texture"}};
  std::vector<std::string> types(element_infos.size());
  std::transform(element_infos.begin(), element_infos.end(), types.begin(),
                 [](const ElementInfo& info) { return info.name; });
  Parameter value = number("value", Type::number, 0, {}, "The scalar.", {"kind", {"scalar"}});
  value.required = true;
  Parameter fill = choice("fill", {"random", "zeros", "ones", "index"}, "What it holds before a launch.",
                          {"kind", {"input", "inout", "texture"}});
  return {
      .key = "argument",
      .label = "Arguments",
      .max_items = 64,
      .parameters = {
          name("A parameter, or a member of one as in `params.count`. If the file lists every parameter, "
               "they go in its order, under any names."),
          choice("kind", {"input", "output", "inout", "scalar", "size", "texture", "structure"},
                 "An output starts as zeros and is checked. So is an inout, which is filled again before "
                 "every launch. A size is a scalar taken from `kernel.size`. A structure keeps its place in "
                 "a full list, and its members go by name."),
          choice("type", types, "Of the scalar, or of each component. For a size the default is int."),
          number("components", Type::integer, 1, {1, 4}, "4 for a float4, and so on.", buffer),
          number("count", Type::integer, 0, {0, max_items}, "The elements. 0 gives one for each item.",
                 buffer),
          fill,
          number("low", Type::number, 0, {}, "Random values are uniform from here.", fill.when),
          number("high", Type::number, 1, {}, "Up to here, and including it for whole numbers.", fill.when),
          value,
          choice("axis", {"all", "x", "y", "z"}, "One side, or their product.", {"kind", {"size"}}),
      }};
}

Section constant_section() {
  Parameter values = list("values", {}, "Its numbers, in order. The rest are 0.");
  values.type = Type::numbers;
  return {.key = "constant",
          .label = "Constants",
          .max_items = 64,
          .parameters = {
              name("A `__constant__` variable, or a member of one as in `params.gravity.x`."),
              values,
              choice("fill", {"random", "zeros", "ones", "index"}, "What an array holds, without `values`."),
              number("low", Type::number, 0, {}, "Random values are uniform from here."),
              number("high", Type::number, 1, {}, "Up to here, and including it for whole numbers."),
          }};
}

Section macro_section() {
  return {.key = "macro",
          .label = "Macros",
          .max_items = 16,
          .parameters = {
              name("It is defined when the source is compiled."),
              list("values", {-1e9, 1e9}, "Each is tried. The first is the one as written.", true),
              choice("divides", {"none", "x", "y", "z"},
                     "If a thread takes this many items along an axis, the grid shrinks to match."),
          }};
}

Section tune_section() {
  return {.key = "tune",
          .label = "Launch shapes",
          .parameters = {
              list("block_x", {0, 1024}, "The widths to try. 0 tries powers of two."),
              list("block_y", {0, 1024},
                   "The heights to try. 0 tries powers of two, if the problem has a height."),
          }};
}

Section picture_section() {
  return {
      .key = "picture",
      .label = "Picture",
      .parameters = {
          text(
              "buffer",
              "The output to show; the first if left out. Three or four components are red, green and blue."),
          number("width", Type::integer, 0, {0, 1e9},
                 "Its elements in a row. 0 takes the size along x, or makes a square."),
      }};
}

}  // namespace

const SimulationType& kernel_file_type() {
  static const SimulationType type{
      .name = "kernel",
      .label = "Kernel file",
      .sections = {kernel_section(), argument_section(), constant_section(), macro_section(), tune_section(),
                   reference_section(), picture_section()},
      .check = [](const Scene& /*scene*/) { return std::vector<Diagnostic>{}; },
  };
  return type;
}

}  // namespace warpglass::lab
