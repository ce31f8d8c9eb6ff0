#pragma once

// What the compiler says that a kernel takes.

#include <optional>
#include <string>
#include <vector>

#include "compute/lab/kernel/element.hpp"

namespace warpglass::lab {

/// A number within a value, at its offset in bytes.
struct Field {
  std::size_t offset = 0;
  Element element = Element::float32;
};

/// A parameter or a `__constant__` variable, or one member of either if it is a structure.
struct Slot {
  enum class Kind : std::uint8_t { number, array, pointer, texture, unsupported };

  std::string name;  ///< A member's is as in "params.count".
  std::string type;  ///< As the source spells it.
  std::size_t offset = 0;
  Kind kind = Kind::number;

  // The number itself, or one item of the array or of what is pointed to. A void has no fields.
  std::vector<Field> fields;
  std::size_t item_bytes = 0;
  std::size_t items = 1;  ///< Of an array.

  // What the kernel does through a pointer, as far as its PTX shows.
  bool is_read = true;
  bool is_written = true;
};

struct Variable {
  std::string name;
  std::string symbol;  ///< A constant's mangled name.
  std::size_t bytes = 0;
  std::vector<Slot> members;  ///< Itself alone, unless it is a structure.
  bool has_initializer = false;
};

struct Signature {
  std::vector<Variable> parameters;
  std::vector<Variable> constants;  ///< Those that the kernel reads.
  int dimensions = 1;               ///< The highest of x, y and z that it takes an index along.
  bool is_one_block = false;        ///< Whether it never asks which block it is in.
  bool reads_block_size = false;
  int max_block_threads = 1024;
  bool uses_shared_memory = false;
  bool uses_dynamic_shared_memory = false;

  // Its first texture fetch.
  int texture_dimensions = 0;  ///< 0 for a fetch from linear memory.
  Element texture_element = Element::float32;
};

struct Compiled;

/// Reads the types from a debug build's DWARF, and their use from an optimized build's PTX.
Signature read_signature(const Compiled& debug, const Compiled& optimized);

// The parts of `read_signature`.

/// The kernel's parameters, and every variable of the file as a constant.
Signature read_debug_types(const Compiled& debug);
void read_usage(const Compiled& optimized, Signature& signature);

}  // namespace warpglass::lab
