// Reads a kernel's parameters from the DWARF of its cubin.

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <algorithm>

#include "compute/core/owner.hpp"
#include "compute/lab/kernel/compiler.hpp"
#include "compute/lab/kernel/signature.hpp"

namespace warpglass::lab {
namespace {

/// Bounds the work on a structure that holds large arrays.
constexpr std::size_t max_fields = 65536;
constexpr int max_type_depth = 24;

std::string text_of(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  const char* text = dwarf_formstring(dwarf_attr_integrate(&die, name, &attribute));
  return text != nullptr ? text : "";
}

std::optional<Dwarf_Die> type_of(Dwarf_Die die) {
  Dwarf_Attribute attribute;
  Dwarf_Die type;
  return dwarf_formref_die(dwarf_attr_integrate(&die, DW_AT_type, &attribute), &type) != nullptr
             ? std::optional(type)
             : std::nullopt;
}

std::vector<Dwarf_Die> children_of(Dwarf_Die parent) {
  std::vector<Dwarf_Die> children;
  Dwarf_Die child;
  for (int status = dwarf_child(&parent, &child); status == 0; status = dwarf_siblingof(&child, &child)) {
    children.push_back(child);
  }
  return children;
}

/// A type without its typedefs and qualifiers. Its tag is 0 for void.
struct PlainType {
  explicit PlainType(std::optional<Dwarf_Die> type) {
    for (; type; type = type_of(*type)) {
      name = name.empty() ? text_of(*type, DW_AT_name) : name;
      is_texture |= text_of(*type, DW_AT_name) == "cudaTextureObject_t";
      is_surface |= text_of(*type, DW_AT_name) == "cudaSurfaceObject_t";
      const int found = dwarf_tag(&*type);
      is_const |= found == DW_TAG_const_type;
      if (found != DW_TAG_typedef && found != DW_TAG_const_type && found != DW_TAG_volatile_type &&
          found != DW_TAG_restrict_type) {
        die = *type;
        tag = found;
        break;
      }
    }
  }

  bool is_record() const {
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
  }

  /// An array's items along all of its dimensions.
  std::size_t items() const {
    std::size_t product = 1;
    for (Dwarf_Die range : children_of(die)) {
      Dwarf_Attribute attribute;
      Dwarf_Word length = 0;
      if (dwarf_formudata(dwarf_attr(&range, DW_AT_upper_bound, &attribute), &length) == 0) {
        ++length;
      }
      dwarf_formudata(dwarf_attr(&range, DW_AT_count, &attribute), &length);
      product *= length;
    }
    return product;
  }

  std::size_t bytes() const {
    if (tag == DW_TAG_array_type) {
      return items() * PlainType(type_of(die)).bytes();
    }
    Dwarf_Die copy = die;
    return tag == DW_TAG_pointer_type ? sizeof(void*) : (tag == 0 ? 0 : std::max(0, dwarf_bytesize(&copy)));
  }

  std::optional<Element> element() const {
    if (is_record()) {
      const std::string own = text_of(die, DW_AT_name);
      return own == "__half" ? Element::half
                             : (own == "__nv_bfloat16" ? std::optional(Element::bfloat16) : std::nullopt);
    }
    Dwarf_Die copy = die;
    Dwarf_Attribute attribute;
    Dwarf_Word encoding = DW_ATE_signed;
    if (tag != DW_TAG_base_type && tag != DW_TAG_enumeration_type) {
      return std::nullopt;
    }
    dwarf_formudata(dwarf_attr(&copy, DW_AT_encoding, &attribute), &encoding);
    const bool is_real = encoding == DW_ATE_float;
    const bool is_signed = is_real || encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
    const auto* found =
        std::find_if(element_infos.begin(), element_infos.end(), [&](const ElementInfo& info) {
          return info.bytes == bytes() && info.is_real == is_real && info.is_signed == is_signed;
        });
    return found == element_infos.end() ? std::nullopt
                                        : std::optional(static_cast<Element>(found - element_infos.begin()));
  }

  Dwarf_Die die{};
  int tag = 0;
  std::string name;
  bool is_const = false;
  bool is_texture = false;
  bool is_surface = false;
};

struct Member {
  std::string name;
  std::size_t offset;
  PlainType type;
};

/// A record's data members and base classes. A union counts as its first member.
std::vector<Member> members_of(const PlainType& record) {
  std::vector<Member> members;
  for (Dwarf_Die child : children_of(record.die)) {
    Dwarf_Attribute attribute;
    Dwarf_Op* operations = nullptr;
    std::size_t count = 0;
    const bool is_placed = dwarf_getlocation(dwarf_attr(&child, DW_AT_data_member_location, &attribute),
                                             &operations, &count) == 0 &&
                           count > 0;
    if (is_placed || (record.tag == DW_TAG_union_type && dwarf_tag(&child) == DW_TAG_member)) {
      members.push_back(
          {text_of(child, DW_AT_name), is_placed ? operations->number : 0, PlainType(type_of(child))});
      if (record.tag == DW_TAG_union_type) {
        break;
      }
    }
  }
  return members;
}

/// Lists a value's numbers. Returns false if it holds anything else.
bool add_fields(const PlainType& type, std::size_t offset, int depth, std::vector<Field>& fields) {
  if (depth > max_type_depth || fields.size() > max_fields || type.is_texture) {
    return false;
  }
  if (const std::optional<Element> element = type.element()) {
    fields.push_back({offset, *element});
    return true;
  }
  if (type.tag == DW_TAG_array_type) {
    const PlainType item(type_of(type.die));
    bool is_plain = true;
    for (std::size_t i = 0; i < type.items() && is_plain; ++i) {
      is_plain = add_fields(item, offset + i * item.bytes(), depth + 1, fields);
    }
    return is_plain;
  }
  const std::vector<Member> members = type.is_record() ? members_of(type) : std::vector<Member>();
  return type.is_record() && std::all_of(members.begin(), members.end(), [&](const Member& member) {
           return add_fields(member.type, offset + member.offset, depth + 1, fields);
         });
}

void add_slots(const std::string& name, const PlainType& type, std::size_t offset, std::vector<Slot>& slots) {
  if (type.is_record() && !type.element()) {
    for (const Member& member : members_of(type)) {
      add_slots(member.name.empty() ? name : name + "." + member.name, member.type, offset + member.offset,
                slots);
    }
    return;
  }
  Slot slot{name, type.name, offset};
  const bool is_indirect = type.tag == DW_TAG_pointer_type || type.tag == DW_TAG_array_type;
  const PlainType item = is_indirect ? PlainType(type_of(type.die)) : type;
  slot.item_bytes = item.bytes();
  if (type.tag == DW_TAG_pointer_type) {
    slot.kind = Slot::Kind::pointer;
    slot.type =
        (item.is_const ? "const " : "") + (item.tag == DW_TAG_pointer_type ? "a pointer" : item.name) + "*";
    slot.is_written = !item.is_const;
  } else if (type.tag == DW_TAG_array_type) {
    slot.kind = Slot::Kind::array;
    slot.items = type.items();
    slot.type = item.name + "[" + std::to_string(slot.items) + "]";
  }
  const bool is_void = item.tag == 0 || item.tag == DW_TAG_unspecified_type;
  if (type.is_texture) {
    slot.kind = Slot::Kind::texture;
  } else if (type.is_surface || (!is_void && !add_fields(item, 0, 0, slot.fields))) {
    slot.kind = Slot::Kind::unsupported;
  }
  slots.push_back(std::move(slot));
}

Variable variable_of(Dwarf_Die die, const std::string& unnamed) {
  const PlainType type(type_of(die));
  Variable variable{text_of(die, DW_AT_name), text_of(die, DW_AT_MIPS_linkage_name), type.bytes()};
  variable.name = variable.name.empty() ? unnamed : variable.name;
  add_slots(variable.name, type, 0, variable.members);
  return variable;
}

void search(Dwarf_Die scope, const std::string& symbol, Signature& signature) {
  for (Dwarf_Die child : children_of(scope)) {
    const int tag = dwarf_tag(&child);
    const std::string linked = text_of(child, DW_AT_MIPS_linkage_name);
    if (tag == DW_TAG_namespace) {
      search(child, symbol, signature);
    } else if (tag == DW_TAG_variable) {
      signature.constants.push_back(variable_of(child, ""));
    } else if (tag == DW_TAG_subprogram && signature.parameters.empty() &&
               (linked.empty() ? text_of(child, DW_AT_name) : linked) == symbol) {
      for (Dwarf_Die parameter : children_of(child)) {
        if (dwarf_tag(&parameter) == DW_TAG_formal_parameter) {
          signature.parameters.push_back(
              variable_of(parameter, "arg" + std::to_string(signature.parameters.size())));
        }
      }
    }
  }
}

}  // namespace

Signature read_debug_types(const Compiled& debug) {
  elf_version(EV_CURRENT);
  std::vector<char> image = debug.cubin;
  const Owner<Elf, elf_end> elf(elf_memory(image.data(), image.size()));
  const Owner<Dwarf, dwarf_end> dwarf(dwarf_begin_elf(elf.get(), DWARF_C_READ, nullptr));
  if (!dwarf) {
    throw RunError(std::string("the compiler's debug information could not be read: ") + dwarf_errmsg(-1));
  }
  Signature signature;
  Dwarf_CU* unit = nullptr;
  for (Dwarf_Die root; dwarf_get_units(dwarf.get(), unit, &unit, nullptr, nullptr, &root, nullptr) == 0;) {
    search(root, debug.symbol, signature);
  }
  return signature;
}

}  // namespace warpglass::lab
