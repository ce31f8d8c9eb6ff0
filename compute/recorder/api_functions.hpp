#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "compute/recorder/records.hpp"

namespace warpglass::recorder {

/// What the recorder knows of a function of CUDA's runtime or driver API.
struct ApiFunction {
  /// What the recorder does with it, beyond timing it.
  enum class Role : std::uint8_t {
    none,
    poll,
    upload,  ///< Its parameters start with a target, a source and a size, as do the next two's.
    download,
    any_copy,
    allocation,  ///< Its second parameter is a size.
    launch,
    launch_ex,
    new_stream,
    begin_capture,
    end_capture,
    share_memory,
  };

  std::string name;  ///< As a program writes it, without its version.
  CallKind kind = CallKind::other;
  Role role = Role::none;
};

/// Classifies a function by CUPTI's name for it. Gives nothing for those that are too quick to trace.
std::optional<ApiFunction> classify(std::string_view name);

}  // namespace warpglass::recorder
