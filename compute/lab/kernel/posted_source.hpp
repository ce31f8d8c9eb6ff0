#pragma once

// Finds kernels and their launches in the text of a CUDA file, as someone posted it.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compute/lab/kernel/kernel_file.hpp"

namespace warpglass::lab {

/// A source without its comments, after the headers beside it that it includes.
std::string code_with_headers(const KernelSource& source);

/// Whether a source has a main function or a launch, which only nvcc can compile.
bool has_host_code(const std::string& text);

/// The kernels that some code defines, with their namespaces. A template gets the arguments of its first
/// launch if they are plain, and usual ones otherwise.
std::vector<std::string> find_kernels(const std::string& code);

/// The text of a kernel's launch.
struct PostedLaunch {
  std::size_t place = 0;
  std::vector<std::string> configuration;  ///< What stands between <<< and >>>.
  std::vector<std::string> arguments;
};

/// A kernel's first launch. One through a pointer counts, if the code has no other.
std::optional<PostedLaunch> find_launch(const std::string& code, const std::string& kernel);

/// A kernel's whole-number template arguments, by their parameters' names.
std::map<std::string, double> template_values(const std::string& code, const std::string& kernel);

}  // namespace warpglass::lab
