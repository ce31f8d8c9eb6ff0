#pragma once

#include <dlfcn.h>

#include <string>
#include <vector>

#include "compute/core/errors.hpp"

namespace warpglass {

/// A library that is loaded by dlopen, so that the program starts without it. It is never unloaded.
class SharedLibrary {
 public:
  /// Loads the first path that works. Throws Unavailable if none does.
  explicit SharedLibrary(const std::vector<std::string>& paths) {
    for (std::size_t i = 0; i < paths.size() && handle_ == nullptr; ++i) {
      handle_ = dlopen(paths[i].c_str(), RTLD_NOW);
    }
    if (handle_ == nullptr) {
      throw Unavailable(paths.front() + " is not installed");
    }
  }

  void* symbol(const char* name) const {
    void* found = dlsym(handle_, name);
    if (found == nullptr) {
      throw Unavailable(std::string("the installed CUDA has no ") + name);
    }
    return found;
  }

 private:
  void* handle_ = nullptr;
};

}  // namespace warpglass

/// A library's function, with the type that its header declares.
#define WG_LOADED(library, function) reinterpret_cast<decltype(&(function))>((library).symbol(#function))
