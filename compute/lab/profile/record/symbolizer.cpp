#include "compute/lab/profile/record/symbolizer.hpp"

#include <algorithm>
#include <filesystem>
#include <optional>

#include "compute/lab/kernel/symbol_names.hpp"

namespace warpglass::lab::profiler {
namespace {

using Parts = std::initializer_list<std::string_view>;

bool starts_with_any(std::string_view text, Parts starts) {
  return std::any_of(starts.begin(), starts.end(), [&](auto start) { return text.starts_with(start); });
}

bool contains_any(std::string_view text, Parts parts) {
  return std::any_of(parts.begin(), parts.end(),
                     [&](auto part) { return text.find(part) != std::string_view::npos; });
}

std::string file_name(const std::string& path) {
  return std::filesystem::path(path).filename();
}

bool is_recorder(const ModuleAddress& frame) {
  return file_name(frame.module).starts_with("libwarpglass-recorder");
}

bool is_cuda_itself(const ModuleAddress& frame) {
  return is_recorder(frame) ||
         starts_with_any(file_name(frame.module), {"libcupti", "libcuda.", "libcudart"});
}

bool is_library(const std::string& module) {
  return module.empty() ||
         starts_with_any(module, {"/usr/lib", "/lib", "/usr/local/cuda", "/usr/local/nvidia"}) ||
         contains_any(module, {"-packages/", "/lib-dynload/"}) ||
         starts_with_any(file_name(module),
                         {"python", "libpython", "libcub", "libcuf", "libcud", "libcus", "libcur", "libnv",
                          "libnccl", "libGL", "libEGL", "libOpenGL", "libstdc++", "libc.so", "libm.so"});
}

/// Whether a function without debug information belongs to the static runtime, or to a header's templates.
bool is_toolkit_function(const std::string& name) {
  const bool is_api = name.size() > 4 && name.starts_with("cuda") && std::isupper(name[4]) != 0;
  return is_api || starts_with_any(name, {"__cuda", "libcudart_", "cudart::", "thrust::", "cub::", "std::"});
}

/// nvcc launches a kernel through a host function of the same name, which calls a stub. `stub` keeps the
/// previous frame's name, if that was one.
bool is_launch_stub(const std::string& function, std::string& stub) {
  const std::string name = unqualified_name(function);
  const bool is_wrapper =
      !name.empty() && contains_any(stub, {std::to_string(name.size()) + name, "stub_" + name});
  stub = contains_any(function, {"device_stub"}) ? function : "";
  return is_wrapper || !stub.empty();
}

}  // namespace

bool is_system_source(const std::string& path) {
  return starts_with_any(path, {"/usr/include/", "/usr/lib/", "/usr/local/cuda"}) ||
         contains_any(path, {"/tmpxft_", "/include/c++/", "/include/cccl/", "/include/crt/",
                             "-linux/include/", "/cuda_runtime"});
}

const ElfModule& Symbolizer::module(const std::string& path) {
  return modules_.try_emplace(path, path).first->second;
}

std::string Symbolizer::function_or_file(const ModuleAddress& frame) {
  const std::string function = module(frame.module).frames_at(frame.address).back().function;
  return function.empty() ? file_name(frame.module)
                          : function.substr(std::min(function.size() - 1, function.find_first_not_of('_')));
}

/// The innermost frame with a line of the user's; or else in the user's modules; or else outside CUDA.
Symbolizer::UserFrame Symbolizer::find_user_frame(std::span<const ModuleAddress> stack,
                                                  bool starts_at_instruction) {
  std::optional<UserFrame> without_line;
  std::string launch_stub;
  for (std::size_t depth = 0; depth < stack.size(); ++depth) {
    if (is_cuda_itself(stack[depth]) || is_library(stack[depth].module)) {
      continue;
    }
    // A return address may be on the line after its call.
    const ModuleAddress at{stack[depth].module,
                           stack[depth].address - (depth == 0 && starts_at_instruction ? 0 : 1)};
    auto& frames = frames_[at];
    frames = frames.empty() ? module(at.module).frames_at(at.address) : frames;
    for (const SourceFrame& frame : frames) {
      if (is_launch_stub(frame.function, launch_stub)) {
        continue;
      }
      if (frame.place.line > 0 && !is_system_source(frame.place.source)) {
        return {depth, frame};
      }
      if (!without_line && frame.place.line == 0 && !frame.function.empty() &&
          !is_toolkit_function(frame.function)) {
        without_line = {depth, {frame.function}};
      }
    }
  }
  if (without_line) {
    return *without_line;
  }
  const auto outside = std::find_if_not(stack.begin(), stack.end(), is_cuda_itself);
  return outside == stack.end()
             ? UserFrame{}
             : UserFrame{static_cast<std::size_t>(outside - stack.begin()), {function_or_file(*outside)}};
}

CallSite Symbolizer::call_site(std::span<const ModuleAddress> stack, const std::string& callee) {
  const auto [depth, frame] = find_user_frame(stack, false);
  CallSite site{callee, frame.function};
  if (frame.place.line > 0) {
    site.lines = {frame.place};
  }
  site.group = groups_.try_emplace({callee, stack.empty() ? ModuleAddress{} : stack[depth]}, groups_.size())
                   .first->second;
  return site;
}

CallSite Symbolizer::sample_site(std::span<const ModuleAddress> stack, bool is_blocked) {
  if (is_blocked) {
    return {.callee = stack.empty() ? "" : function_or_file(stack.front())};
  }
  // After the handler's frames comes the signal's trampoline.
  const auto handler = std::find_if_not(stack.begin(), stack.end(), is_recorder) - stack.begin();
  stack = stack.subspan(std::min<std::size_t>(handler + 1, stack.size()));
  const auto [depth, frame] = find_user_frame(stack, true);
  CallSite site{.caller = frame.function};
  if (frame.place.line > 0) {
    site.lines = {frame.place};
  }
  if (depth > 0) {
    site.callee = module(stack[depth].module).imported_callee(stack[depth].address);
    site.callee = site.callee.empty() ? function_or_file(stack[depth - 1]) : site.callee;
  }
  return site;
}

}  // namespace warpglass::lab::profiler
