#include "compute/lab/kernel/kernel_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <limits>

#include "compute/core/scene/validation.hpp"
#include "compute/core/text.hpp"
#include "compute/io/scene/scene_text.hpp"
#include "compute/io/text_file.hpp"
#include "compute/lab/kernel/kernel_parameters.hpp"
#include "compute/lab/kernel/launch_plan.hpp"
#include "compute/lab/report/excerpts.hpp"

namespace warpglass::lab {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view example_folder = "resources/kernels/";
constexpr double max_buffer_bytes = 1e12;

bool is_example(const std::string& name) {
  const auto examples = kernel_examples();
  std::error_code error;
  return !fs::is_regular_file(name, error) &&
         std::find(examples.begin(), examples.end(), name) != examples.end();
}

KernelSource read_source(const Entry& entry, const Entry& naming_the_file, const std::string& file) {
  KernelSource source{.name = std::string(trimmed(entry.text("name"))),
                      .where = entry.diagnostic("name", "")};
  if (source.name.empty()) {
    entry.fail("name", "expected a kernel's name");
  }
  const std::string& named = naming_the_file.text("source");
  if (is_example(file) && named == file + ".cu") {
    source.path = named;
    source.text = excerpt("kernels/" + named);
    return source;
  }
  source.path = (fs::path(file).parent_path() / named).string();
  if (std::error_code error; fs::is_other(source.path, error)) {
    naming_the_file.fail("source", source.path + " is not an ordinary file");  // a pipe would never end
  }
  try {
    source.text = read_text_file(source.path, "a source file", largest_source_bytes);
  } catch (const InputError& error) {
    naming_the_file.fail("source", error.what());
  }
  if (source.text.find('\0') != std::string::npos) {
    naming_the_file.fail("source", source.path + " is not text");
  }
  return source;
}

void require_fit(const Entry& entry, const char* key, double value, Element element) {
  with_element_type(element, [&](auto zero) {
    using Range = std::numeric_limits<decltype(zero)>;
    const double exact = Range::is_integer ? 0x1p53 : std::numeric_limits<double>::max();
    const double maximum = std::min(static_cast<double>(Range::max()), exact);
    const double minimum = std::max(static_cast<double>(Range::lowest()), -exact);
    if (value < minimum || value > maximum || (Range::is_integer && value != std::floor(value))) {
      entry.fail(key, fmt::format("{} does not fit this argument's type", exact_text(value)));
    }
  });
}

void read_buffer(const Entry& entry, const Sides& size, Argument& argument) {
  argument.components = entry.integer("components");
  const double count = entry.number("count") > 0 ? entry.number("count") : volume(size);
  if (count * argument.components > max_buffer_bytes) {
    entry.fail("count", fmt::format("a buffer may hold at most {:g} values, not {:g}", max_buffer_bytes,
                                    count * argument.components));
  }
  argument.count = static_cast<std::int64_t>(count);
  if (argument.kind == Argument::Kind::output) {
    return;
  }
  argument.fill = entry.choice<Argument::Fill>("fill");
  argument.low = entry.number("low");
  argument.high = entry.number("high");
  require_fit(entry, "low", argument.low, argument.element);
  require_fit(entry, "high", argument.high, argument.element);
  if (argument.low > argument.high) {
    entry.fail("high", "this is below `low`");
  }
}

Argument read_argument(const Entry& entry, const Sides& size) {
  Argument argument{.name = entry.text("name"),
                    .where = entry.diagnostic("", ""),
                    .kind = entry.choice<Argument::Kind>("kind"),
                    .element = entry.choice<Element>("type")};
  if (argument.is_buffer()) {
    read_buffer(entry, size, argument);
  } else if (argument.kind == Argument::Kind::scalar) {
    argument.value = entry.number("value");
    require_fit(entry, "value", argument.value, argument.element);
  } else {
    const auto axis = entry.choice<std::size_t>("axis");
    argument.element = entry.given("type") ? argument.element : Element::int32;
    argument.value = axis == 0 ? volume(size) : static_cast<double>(size.at(axis - 1));
    require_fit(entry, "type", argument.value, argument.element);
  }
  return argument;
}

void choose_picture(const Scene& scene, const Sides& size, KernelFile& file) {
  const Entry entry = scene.entry("picture");
  const std::string& wanted = entry.text("buffer");
  std::vector<std::string> outputs;
  for (std::size_t i = file.arguments.size(); i-- > 0;) {
    if (const Argument& argument = file.arguments[i]; argument.is_checked()) {
      outputs.push_back(argument.name);
      file.pictured = wanted.empty() || wanted == argument.name ? i : file.pictured;
    }
  }
  if (outputs.empty()) {
    throw InputError({scene.source}, "argument",
                     "a kernel needs an [[argument]] whose kind is output or inout");
  }
  if (!wanted.empty() && std::find(outputs.begin(), outputs.end(), wanted) == outputs.end()) {
    entry.fail("buffer",
               fmt::format("no output is named {}. {}", in_quotes(wanted), suggestion(wanted, outputs)));
  }
  const std::int64_t count = file.arguments[file.pictured].count;
  const auto square_side = static_cast<std::int64_t>(std::sqrt(static_cast<double>(count)));
  const std::int64_t natural = size[1] > 1 && count % size[0] == 0 ? size[0] : square_side;
  file.picture_width =
      std::min<std::int64_t>(count, entry.integer("width") > 0 ? entry.integer("width") : natural);
}

double bytes_of_buffers(const std::vector<Argument>& arguments) {
  double bytes = 0;
  for (const Argument& argument : arguments) {
    bytes += argument.is_buffer()
                 ? static_cast<double>(argument.bytes()) * (argument.kind == Argument::Kind::inout ? 2 : 1)
                 : 0;
  }
  return bytes;
}

std::string read_toml(const std::string& path) {
  return is_example(path) ? excerpt("kernels/" + path + ".toml")
                          : read_text_file(path, "a kernel's file", largest_scene_bytes);
}

}  // namespace

std::vector<std::string> kernel_examples() {
  std::vector<std::string> names;
  for (const EmbeddedFile& file : embedded_files()) {
    if (file.path.starts_with(example_folder) && file.path.ends_with(".toml")) {
      names.push_back(fs::path(file.path).stem().string());
    }
  }
  return names;
}

bool is_kernel_file(const std::string& file_or_example) {
  std::error_code error;
  if (!fs::is_regular_file(file_or_example, error)) {
    return is_example(file_or_example);  // reading a pipe would consume it
  }
  try {
    // Search the lines rather than parse, so that a file with a syntax error still gets a kernel file's
    // message.
    std::string text = "\n" + lower_case(read_toml(file_or_example));
    std::erase_if(text, [](char letter) { return letter == ' ' || letter == '\t' || letter == '"'; });
    const auto has_line = [&](const char* start) {
      return text.find(std::string("\n") + start) != std::string::npos;
    };
    return !has_line("simulation=") &&
           (has_line("[kernel") || has_line("kernel=") || has_line("kernel.") || has_line("[[argument"));
  } catch (const InputError&) {
    return false;
  }
}

KernelFile load_kernel_file(const std::string& file_or_example, const std::vector<std::string>& overrides) {
  Scene scene = parse_tables(read_toml(file_or_example), file_or_example, kernel_file_type());
  for (const std::string& assignment : overrides) {
    apply_override(scene, assignment);
  }
  KernelFile file{.path = file_or_example, .title = scene.title};
  for (const Diagnostic& warning : validate(scene)) {
    file.warnings.push_back(warning.text());
  }

  const Entry kernel = scene.entry("kernel");
  const Entry reference = scene.entry("reference");
  file.kernel = read_source(kernel, kernel, file_or_example);
  if (reference.given("name") || reference.given("source")) {
    file.reference = read_source(reference, reference.given("source") ? reference : kernel, file_or_example);
  }
  const Sides size = read_sides(kernel, "size");
  for (const Entry& entry : scene.entries("argument")) {
    file.arguments.push_back(read_argument(entry, size));
  }
  choose_picture(scene, size, file);
  file.launches = plan_launches(scene, file);

  const double bytes_per_item = kernel.number("bytes_per_item");
  file.bytes = bytes_per_item > 0 ? bytes_per_item * volume(size) : bytes_of_buffers(file.arguments);
  file.flops = kernel.number("flops_per_item") * volume(size);
  file.tolerance = reference.number("tolerance");
  file.time_limit = kernel.number("time_limit");
  return file;
}

}  // namespace warpglass::lab
