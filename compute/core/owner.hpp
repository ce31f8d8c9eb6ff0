#pragma once

#include <memory>
#include <type_traits>

namespace warpglass {

/// Owns a C library's handle, which the function `Destroy` frees.
template <class Handle, auto Destroy>
using Owner = std::unique_ptr<Handle, std::integral_constant<decltype(Destroy), Destroy>>;

}  // namespace warpglass
