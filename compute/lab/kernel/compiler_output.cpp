#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "compute/core/text.hpp"
#include "compute/lab/kernel/compiler.hpp"
#include "compute/lab/kernel/ptx_text.hpp"

namespace warpglass::lab {
namespace {

using namespace ptx;

struct Arithmetic {
  double floats = 0;
  double doubles = 0;
  int first_promotion = 0;
};

/// A static count of the PTX's arithmetic instructions, whatever the loops around them.
Arithmetic count_arithmetic(std::string_view entry) {
  constexpr std::array operations{"add",   "sub", "mul", "fma", "mad", "div", "rcp", "sqrt",
                                  "rsqrt", "min", "max", "ex2", "lg2", "sin", "cos"};
  // The rare slow path of sinf and cosf multiplies by π/2 in double.
  constexpr std::string_view range_reduction = "0d3BF921FB54442D19";
  const int own_file = leading_number(after(entry, ".loc"));
  Arithmetic count;
  int source_line = 0;
  for (std::string_view line : lines_of(entry)) {
    line = trimmed(line);
    if (line.starts_with(".loc\t") || line.starts_with(".loc ")) {
      const std::string_view place = trimmed(line.substr(4));
      source_line = leading_number(place) == own_file ? leading_number(after(place, " ")) : source_line;
    }
    const std::string_view opcode = line.substr(0, line.find_first_of(" \t"));
    if (opcode == "cvt.f64.f32" || opcode == "cvt.ftz.f64.f32") {
      count.first_promotion = count.first_promotion > 0 ? count.first_promotion : source_line;
    } else if (std::find(operations.begin(), operations.end(), before(opcode, ".")) != operations.end()) {
      count.floats += opcode.ends_with(".f32") ? 1 : 0;
      count.doubles += opcode.ends_with(".f64") && !contains(line, range_reduction) ? 1 : 0;
    }
  }
  return count;
}

}  // namespace

std::vector<Diagnostic> diagnostics_in_log(std::string_view log, const KernelSource& source) {
  constexpr std::size_t max_diagnostics = 20;
  std::vector<Diagnostic> diagnostics;
  std::vector<Diagnostic> about_the_name;
  for (const std::string_view line : lines_of(log)) {
    const std::size_t place_end = line.find("): ");
    const std::string_view message = place_end == nowhere ? line : line.substr(place_end + 3);
    if (line.starts_with(' ') || !contains(before(message, ": "), "error") ||
        contains(line, "detected in the compilation")) {
      continue;
    }
    std::string cause(contains(message, ": ") ? after(message, ": ") : message);
    const std::size_t bracket = line.substr(0, place_end).rfind('(');
    if (place_end == nowhere || bracket == nowhere) {
      diagnostics.push_back({{source.path}, "", std::string(line)});
    } else if (line.starts_with("__nv_name_map")) {
      about_the_name.push_back(
          {source.where.place, source.where.key,
           fmt::format("{} is not a kernel in {}: {}", in_quotes(source.name), source.path, cause)});
    } else {
      diagnostics.push_back(
          {{std::string(line.substr(0, bracket)), leading_number(line.substr(bracket + 1))}, "", cause});
    }
  }
  // A kernel with a syntax error may not be found by name, so report a missing name only if nothing else is
  // wrong.
  if (diagnostics.empty()) {
    diagnostics.push_back(
        about_the_name.empty()
            ? Diagnostic{{source.path}, "", "it did not compile. " + std::string(trimmed(log))}
            : about_the_name.front());
  }
  diagnostics.resize(std::min(diagnostics.size(), max_diagnostics));
  return diagnostics;
}

StageTiming inspect(const Compiled& compiled) {
  const std::string_view report = after(compiled.log, "Function properties for " + compiled.symbol + "\n");
  const std::string_view frame = before(report, " bytes stack frame");
  const Arithmetic count = count_arithmetic(entry_of(compiled));
  return {.launches = 1,
          .double_share = count.doubles > 0 ? count.doubles / (count.doubles + count.floats) : 0,
          .kernel = {.registers = leading_number(after(report, "Used ")),
                     .local_bytes = leading_number(frame.substr(frame.rfind(' ') + 1)),
                     .spill_bytes = leading_number(after(report, "stack frame, ")),
                     .double_line = count.first_promotion}};
}

}  // namespace warpglass::lab
