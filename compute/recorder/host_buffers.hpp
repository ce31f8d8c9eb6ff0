#pragma once

#include "compute/recorder/records.hpp"

namespace warpglass::recorder {

enum class MemoryType : std::uint8_t { pageable, pinned, managed, device };

/// Any address that CUDA does not know counts as pageable.
MemoryType memory_type(std::uint64_t address);

/// Hashes the host's side of a few consecutive copies, now and then, to tell whether the host changes what it
/// uploads. Returns 0 for the others. Call it once the copy has succeeded.
std::uint32_t hash_some_copies(const Call& copy, bool is_upload);

}  // namespace warpglass::recorder
