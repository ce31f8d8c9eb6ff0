#pragma once

// Finds the kernels that can call printf. A replay of one would print its text again.

#include <string_view>

namespace warpglass::recorder {

/// Call this with each module that is loaded.
void note_printing_kernels(std::string_view cubin);

bool may_print(const char* symbol);

}  // namespace warpglass::recorder
