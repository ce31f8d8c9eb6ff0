#include "compute/lab/kernel/kernel_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <future>

#include "compute/core/scene/validation.hpp"
#include "compute/core/text.hpp"
#include "compute/io/scene/scene_text.hpp"
#include "compute/io/text_file.hpp"
#include "compute/lab/kernel/argument_binding.hpp"
#include "compute/lab/kernel/compiler.hpp"
#include "compute/lab/kernel/kernel_parameters.hpp"
#include "compute/lab/kernel/launch_plan.hpp"
#include "compute/lab/kernel/posted_source.hpp"
#include "compute/lab/report/excerpts.hpp"

namespace warpglass::lab {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view example_folder = "resources/kernels/";
constexpr std::size_t max_kernels_of_a_source = 16;

bool is_example(const std::string& name) {
  const auto examples = kernel_examples();
  std::error_code error;
  return !fs::is_regular_file(name, error) &&
         std::find(examples.begin(), examples.end(), name) != examples.end();
}

KernelSource read_source(const Entry& entry, const Entry& naming_the_file, const std::string& file) {
  KernelSource source{.name = std::string(trimmed(entry.text("name"))),
                      .where = entry.diagnostic("name", "")};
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
    source.text = read_text_lines(source.path, "a source file", largest_source_bytes);
  } catch (const InputError& error) {
    naming_the_file.fail("source", error.what());
  }
  if (source.text.find('\0') != std::string::npos) {
    naming_the_file.fail("source", source.path + " is not text");
  }
  return source;
}

/// Takes the source's only kernel, if the file names none.
void choose_kernel(KernelSource& source) {
  if (!source.name.empty()) {
    return;
  }
  const std::vector<std::string> names = find_kernels(code_with_headers(source));
  if (names.size() != 1) {
    throw InputError(source.where.place, source.where.key,
                     names.empty() ? source.path + " has no __global__ function"
                                   : fmt::format("expected a kernel's name: {}", fmt::join(names, ", ")));
  }
  source.name = names.front();
}

/// Nothing in a build, or on a computer, without a compiler.
std::optional<Signature> signature_of(const KernelSource& source, const Scene& scene) {
  try {
    const std::vector<std::string> options = options_as_written(scene, source);
    std::future<Compiled> debug =
        std::async(std::launch::async, [&] { return compile(source, options, Build::debug); });
    const Compiled optimized = compile(source, options);
    return read_signature(debug.get(), optimized);
  } catch (const Unavailable& reason) {
    const Entry kernel = scene.entry("kernel");
    if (!kernel.given("size") || !kernel.given("block") || scene.count("argument") == 0) {
      throw InputError({source.path}, "",
                       std::string("its signature cannot be read, because ") + reason.what());
    }
    return std::nullopt;
  }
}

/// Says what was inferred, so that the user can see what to correct.
std::string inferred_text(const KernelFile& file) {
  std::vector<std::string> parts;
  for (const Argument& argument : file.arguments) {
    constexpr std::array kinds{"input", "output", "inout", "", "", "texture", "", "random"};
    if (argument.where.key == file.kernel.where.key) {
      parts.push_back(argument.is_scalar() ? fmt::format("{} = {}", argument.name, argument.value)
                                           : fmt::format("{} ({})", argument.name,
                                                         kinds.at(static_cast<std::size_t>(argument.kind))));
    }
  }
  const Launch& launch = file.launches.at(file.written_index());
  return parts.empty()
             ? ""
             : fmt::format("Inferred for {} blocks of {}: {}. A kernel's file can set each.",
                           fmt::join(launch.grid, "×"), fmt::join(launch.block, "×"), fmt::join(parts, ", "));
}

void choose_picture(const Scene& scene, const Sides& size, KernelFile& file) {
  const Entry entry = scene.entry("picture");
  const std::string& wanted = entry.text("buffer");
  std::vector<std::string> outputs;
  for (std::size_t i = file.arguments.size(); i-- > 0;) {
    if (const Argument& argument = file.arguments[i]; argument.is_checked()) {
      outputs.push_back(argument.name);
      file.pictured = wanted.empty() || wanted == argument.name ? std::optional(i) : file.pictured;
    }
  }
  if (outputs.empty() && scene.count("argument") == 0) {
    return;  // it only prints, or writes to __device__ variables
  }
  if (outputs.empty()) {
    throw InputError({scene.source}, "argument",
                     "a kernel needs an [[argument]] whose kind is output or inout");
  }
  if (!wanted.empty() && std::find(outputs.begin(), outputs.end(), wanted) == outputs.end()) {
    entry.fail("buffer",
               fmt::format("no output is named {}. {}", in_quotes(wanted), suggestion(wanted, outputs)));
  }
  const Argument& pictured = file.arguments[*file.pictured];
  const std::int64_t count = pictured.used_count > 0 ? pictured.used_count : pictured.count;
  const auto square_side = static_cast<std::int64_t>(std::sqrt(static_cast<double>(count)));
  const std::int64_t natural = size[1] > 1 && count % size[0] == 0 ? size[0] : square_side;
  file.picture_width =
      std::min<std::int64_t>(count, entry.integer("width") > 0 ? entry.integer("width") : natural);
}

double bytes_of_buffers(const std::vector<Argument>& arguments) {
  double bytes = 0;
  for (const Argument& argument : arguments) {
    if (argument.used_count > 0) {
      return 0;  // only the hardware's counters can tell
    }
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

Scene read_tables(const std::string& path, const std::vector<std::string>& overrides) {
  Scene scene = parse_tables(is_cuda_source(path) ? "format = 1" : read_toml(path), path, kernel_file_type());
  if (is_cuda_source(path)) {
    scene.set("kernel.source", fs::path(path).filename().string(), {path});
  }
  for (const std::string& assignment : overrides) {
    apply_override(scene, assignment);
  }
  for (const Entry& entry : scene.entries("argument")) {
    if (entry.given("value") && !entry.given("kind")) {
      scene.set(entry.path("kind"), "scalar", entry.record().place);
    }
  }
  return scene;
}

KernelFile read_sources(const Scene& scene, const std::string& path) {
  KernelFile file{.path = path, .title = scene.title};
  for (const Diagnostic& warning : validate(scene)) {
    file.warnings.push_back(warning.text());
  }
  const Entry kernel = scene.entry("kernel");
  const Entry reference = scene.entry("reference");
  file.kernel = read_source(kernel, kernel, path);
  if (reference.given("name") || reference.given("source")) {
    file.reference = read_source(reference, reference.given("source") ? reference : kernel, path);
  }
  return file;
}

}  // namespace

bool is_cuda_source(const std::string& path) {
  return lower_case(path).ends_with(".cu") || lower_case(path).ends_with(".cuh");
}

std::vector<std::string> kernel_choices(const std::string& path, const std::vector<std::string>& overrides) {
  const KernelSource source = read_sources(read_tables(path, overrides), path).kernel;
  std::vector<std::string> names = is_cuda_source(path) && source.name.empty()
                                       ? find_kernels(code_with_headers(source))
                                       : std::vector<std::string>();
  if (names.size() > max_kernels_of_a_source) {
    throw InputError({path}, "",
                     fmt::format("it has {} kernels. Choose one with --set kernel.name=NAME: {}",
                                 names.size(), fmt::join(names, ", ")));
  }
  for (std::string& name : names) {
    name = fmt::format("kernel.name='{}'", name);
  }
  return names.empty() ? std::vector<std::string>{""} : names;
}

std::vector<std::string> kernel_source_paths(const std::string& file_or_example) {
  const KernelFile file = read_sources(read_tables(file_or_example, {}), file_or_example);
  return {file.kernel.path, file.reference.value_or(file.kernel).path};
}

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
  if (is_cuda_source(file_or_example)) {
    return true;
  }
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
  Scene scene = read_tables(file_or_example, overrides);
  KernelFile file = read_sources(scene, file_or_example);
  choose_kernel(file.kernel);
  const std::optional<Signature> signature = signature_of(file.kernel, scene);
  if (file.reference) {
    choose_kernel(*file.reference);
  }

  InferredValues values;
  if (signature) {
    const Entry kernel = scene.entry("kernel");
    if (signature->uses_dynamic_shared_memory && kernel.given("block") && !kernel.given("shared_bytes") &&
        !kernel.given("shared_bytes_per_thread")) {
      file.warnings.push_back(
          kernel
              .diagnostic(
                  "shared_bytes",
                  file.kernel.name +
                      " uses dynamic shared memory, and this file gives it none, so its size is guessed")
              .text());
    }
    values = infer_launch(file.kernel, *signature, scene);
    validate(scene);
  }
  const Sides size = file.size = read_sides(scene.entry("kernel"), "size");
  bind_arguments(scene, signature, values, file);
  if (signature && file.reference) {
    require_same_parameters(*signature, signature_of(*file.reference, scene).value_or(*signature),
                            *file.reference);
  }
  choose_picture(scene, size, file);
  file.launches = plan_launches(scene, file);
  file.inferred = inferred_text(file);

  const double bytes_per_item = scene.entry("kernel").number("bytes_per_item");
  file.bytes = bytes_per_item > 0 ? bytes_per_item * volume(size) : bytes_of_buffers(file.arguments);
  file.flops = scene.entry("kernel").number("flops_per_item") * volume(size);
  file.tolerance = scene.entry("reference").number("tolerance");
  file.time_limit = scene.entry("kernel").number("time_limit");
  return file;
}

}  // namespace warpglass::lab
