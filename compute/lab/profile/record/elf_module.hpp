#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "compute/core/errors.hpp"

struct Dwfl;
struct Dwfl_Module;

namespace warpglass::lab::profiler {

/// A function on a stack. Its line is 0 without debug information.
struct SourceFrame {
  std::string function;
  SourceLocation place;
};

/// The symbols and DWARF of an executable or a shared library, through libdw. A file that cannot be read has
/// none.
class ElfModule {
 public:
  explicit ElfModule(const std::string& path);

  /// The functions at an address, from the innermost one that was inlined there. There is at least one.
  std::vector<SourceFrame> frames_at(std::uint64_t address) const;

  /// The function of another library that the instruction before a return address calls, if it does so
  /// directly. This names a function that has left the stack by a jump, as OpenGL's do.
  std::string imported_callee(std::uint64_t return_address) const;

 private:
  struct Symbol {
    std::uint64_t address;
    std::uint64_t bytes;
    const char* name;
  };

  std::string function_at(std::uint64_t address) const;
  std::string_view code_at(std::uint64_t address) const;
  std::string import_in(std::uint64_t slot) const;

  std::shared_ptr<Dwfl> session_;
  Dwfl_Module* module_ = nullptr;
  std::vector<Symbol> symbols_;  ///< In order of address.
};

}  // namespace warpglass::lab::profiler
