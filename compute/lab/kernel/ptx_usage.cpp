// Reads from a kernel's PTX how it uses its parameters, constants, threads and shared memory.

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "compute/core/text.hpp"
#include "compute/lab/kernel/compiler.hpp"
#include "compute/lab/kernel/ptx_text.hpp"
#include "compute/lab/kernel/signature.hpp"
#include "compute/lab/kernel/source_text.hpp"
#include "compute/lab/kernel/symbol_names.hpp"

namespace warpglass::lab {
namespace {

using namespace ptx;

std::vector<std::string_view> wide_registers_in(std::string_view operands) {
  std::vector<std::string_view> registers;
  for (std::size_t at = 0; (at = operands.find("%rd", at)) != std::string_view::npos; ++at) {
    registers.push_back(operands.substr(at, operands.find_first_not_of("0123456789", at + 3) - at));
  }
  return registers;
}

/// Follows each pointer parameter through the registers to the loads and stores that use it.
class PointerFlow {
 public:
  explicit PointerFlow(Signature& signature) : signature_(signature) {}

  void follow(std::string_view line) {
    line = trimmed(line);
    line = line.starts_with('@') ? trimmed(after(line, " ")) : line;
    const std::string_view opcode = line.substr(0, line.find_first_of(" \t"));
    const std::vector<std::string_view> registers = wide_registers_in(line);
    const std::string_view address = before(after(line, "["), "]");
    if (opcode.starts_with("ld.param")) {
      take_parameter(address, wide_registers_in(before(line, "[")));
    } else if (opcode.starts_with("st.param") || opcode.starts_with("cp.")) {
      mark(registers, read_);  // it escapes into a call, or an instruction that may do either
      mark(registers, written_);
    } else if (!address.empty()) {
      if (!opcode.starts_with("st.") && !contains(opcode, ".store")) {
        mark(wide_registers_in(address), read_);
      }
      if (!opcode.starts_with("ld") && !contains(opcode, ".load")) {
        mark(wide_registers_in(address), written_);
      }
    } else {
      for (std::size_t i = 1; i < registers.size(); ++i) {
        mark({registers[i]}, origins_[registers.front()]);
      }
    }
  }

  void conclude() const {
    for (Variable& parameter : signature_.parameters) {
      for (Slot& slot : parameter.members) {
        if (read_.contains(&slot) || written_.contains(&slot)) {
          slot.is_read = read_.contains(&slot);
          slot.is_written &= written_.contains(&slot);
        }
      }
    }
  }

 private:
  using Slots = std::set<const Slot*>;

  void take_parameter(std::string_view address, const std::vector<std::string_view>& registers) {
    const auto index = static_cast<std::size_t>(leading_number(after(address, "_param_")));
    std::size_t offset = leading_number(after(address, "+"));
    for (const std::string_view name :
         index < signature_.parameters.size() ? registers : std::vector<std::string_view>()) {
      for (const Slot& slot : signature_.parameters[index].members) {
        if (slot.offset == offset && slot.kind == Slot::Kind::pointer) {
          origins_[name].insert(&slot);
        }
      }
      offset += sizeof(void*);
    }
  }

  void mark(const std::vector<std::string_view>& registers, Slots& into) {
    for (const std::string_view name : registers) {
      const Slots from = origins_[name];
      into.insert(from.begin(), from.end());
    }
  }

  Signature& signature_;
  std::map<std::string_view, Slots> origins_;
  Slots read_;
  Slots written_;
};

/// The name in a declaration such as ".const .align 4 .b8 taps[12];".
std::string declared_name(std::string_view line) {
  const std::string_view head = trimmed(line.substr(0, line.find_first_of("[=;")));
  return std::string(head.substr(head.rfind(' ') + 1));
}

/// A function's text, with that of every function that it calls.
std::string with_callees(const Compiled& compiled) {
  std::string text(entry_of(compiled));
  std::map<std::string, std::string_view> functions;
  for (std::string_view rest = compiled.ptx; contains(rest, ".func ");) {
    rest = after(rest, ".func ");
    const std::string_view head = trimmed(before(rest, "\n"));
    if (head.ends_with('(') && before(rest, "{").size() < before(rest, ";").size()) {
      functions[std::string(before(head.substr(head.rfind(' ') + 1), "("))] = before(rest, "\n\n}\n");
    }
  }
  for (std::size_t known = 0; known != text.size();) {
    known = text.size();
    std::erase_if(functions, [&](const auto& function) {
      const bool is_called = !find_identifier(text, function.first).empty();
      text += is_called ? function.second : "";
      return is_called;
    });
  }
  return text;
}

void read_declarations(const Compiled& compiled, const std::string& code, Signature& signature) {
  const std::vector<Variable> variables = std::exchange(signature.constants, {});
  for (const std::string_view line : lines_of(compiled.ptx)) {
    const bool is_constant = line.starts_with(".const ") || line.starts_with(".visible .const ");
    const bool is_dynamic = line.starts_with(".extern .shared ");
    const std::string symbol = is_constant || is_dynamic ? declared_name(line) : "";
    if (find_identifier(code, symbol).empty()) {
      continue;
    }
    signature.uses_dynamic_shared_memory |= is_dynamic;
    const auto variable = std::find_if(variables.begin(), variables.end(), [&](const Variable& each) {
      return each.name == unqualified_name(short_name(symbol));
    });
    if (is_constant && variable != variables.end()) {
      Variable& constant = signature.constants.emplace_back(*variable);
      constant.symbol = symbol;
      constant.has_initializer = contains(line, "=");
    }
  }
}

}  // namespace

void read_usage(const Compiled& optimized, Signature& signature) {
  // A second pass carries the origins around loops.
  PointerFlow flow(signature);
  const std::vector<std::string_view> lines = lines_of(entry_of(optimized));
  for (int pass = 0; pass < 2; ++pass) {
    std::for_each(lines.begin(), lines.end(), [&](std::string_view line) { flow.follow(line); });
  }
  flow.conclude();

  const std::string code = with_callees(optimized);
  read_declarations(optimized, code, signature);
  // Cooperative groups read every axis of the block to rank a thread, so only the grid's axes count.
  signature.dimensions = contains(code, "%ctaid.z") ? 3 : (contains(code, "%ctaid.y") ? 2 : 1);
  signature.is_one_block = !contains(code, "%ctaid") && !contains(code, "%clusterid");
  signature.reads_block_size = contains(code, "%ntid");
  signature.uses_shared_memory = contains(code, ".shared");
  if (contains(code, ".maxntid")) {
    signature.max_block_threads = leading_number(after(code, ".maxntid"));
  }
  const std::string_view fetch = before(after(code, "\ttex."), " ");
  signature.texture_dimensions =
      contains(fetch, "3d") ? 3 : (contains(fetch, "2d") ? 2 : (fetch.ends_with("f32") ? 1 : 0));
  signature.texture_element = contains(fetch, "v4.s32")
                                  ? Element::int32
                                  : (contains(fetch, "v4.u32") ? Element::uint32 : Element::float32);
}

Signature read_signature(const Compiled& debug, const Compiled& optimized) {
  Signature signature = read_debug_types(debug);
  read_usage(optimized, signature);
  return signature;
}

}  // namespace warpglass::lab
