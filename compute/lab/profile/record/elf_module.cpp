#include "compute/lab/profile/record/elf_module.hpp"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "compute/core/owner.hpp"
#include "compute/lab/kernel/symbol_names.hpp"

namespace warpglass::lab::profiler {
namespace {

/// Looks for no separate debug file, since libdw's own search may go to the network.
int no_debug_file(Dwfl_Module* /*module*/, void** /*user*/, const char* /*name*/, Dwarf_Addr /*base*/,
                  const char* /*file*/, const char* /*link*/, GElf_Word /*crc*/, char** /*found*/) {
  return -1;
}

constexpr Dwfl_Callbacks callbacks{.find_debuginfo = no_debug_file};

Dwarf_Word number_of(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  dwarf_formudata(dwarf_attr(&die, name, &attribute), &value);
  return value;
}

SourceLocation place_in(Dwarf_Die* unit, const char* file, Dwarf_Word line) {
  Dwarf_Attribute attribute;
  const char* folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
  if (file == nullptr) {
    return {};
  }
  return {(std::filesystem::path(folder != nullptr ? folder : "") / file).lexically_normal(),
          static_cast<int>(line)};
}

/// The scopes around an address, innermost first.
std::vector<Dwarf_Die> scopes_at(Dwarf_Die* unit, Dwarf_Addr address) {
  Dwarf_Die* found = nullptr;
  if (dwarf_getscopes(unit, address, &found) <= 0) {
    return {};
  }
  // Beyond an inlined function, those are the scopes of its definition, and not of its call.
  const Owner<Dwarf_Die, std::free> innermost(found);
  const int count = dwarf_getscopes_die(innermost.get(), &found);
  const Owner<Dwarf_Die, std::free> all(count > 0 ? found : nullptr);
  return {all.get(), all.get() + std::max(count, 0)};
}

/// The target of an x86-64 instruction whose last four bytes are an offset from its end.
std::uint64_t relative_target(std::string_view instruction, std::uint64_t address) {
  std::int32_t offset = 0;
  std::memcpy(&offset, &instruction[instruction.size() - sizeof(offset)], sizeof(offset));
  return address + instruction.size() + offset;
}

}  // namespace

ElfModule::ElfModule(const std::string& path) : session_(dwfl_begin(&callbacks), dwfl_end) {
  module_ = dwfl_report_elf(session_.get(), path.c_str(), path.c_str(), -1, 0, true);
  dwfl_report_end(session_.get(), nullptr, nullptr);
  for (int i = 1, count = dwfl_module_getsymtab(module_); i < count; ++i) {
    GElf_Sym symbol;
    GElf_Addr address = 0;
    const char* name = dwfl_module_getsym_info(module_, i, &symbol, &address, nullptr, nullptr, nullptr);
    if (name != nullptr && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size > 0) {
      symbols_.push_back({address, symbol.st_size, name});
    }
  }
  std::sort(symbols_.begin(), symbols_.end(),
            [](const Symbol& a, const Symbol& b) { return a.address < b.address; });
}

std::string ElfModule::function_at(std::uint64_t address) const {
  const auto next = std::partition_point(symbols_.begin(), symbols_.end(),
                                         [&](const Symbol& symbol) { return symbol.address <= address; });
  return next != symbols_.begin() && address < next[-1].address + next[-1].bytes ? short_name(next[-1].name)
                                                                                 : "";
}

std::vector<SourceFrame> ElfModule::frames_at(std::uint64_t address) const {
  Dwarf_Addr bias = 0;
  Dwarf_Die* unit = dwfl_module_addrdie(module_, address, &bias);
  if (unit == nullptr || dwarf_haspc(unit, address - bias) != 1) {
    return {{function_at(address)}};
  }
  Dwarf_Line* row = dwarf_getsrc_die(unit, address - bias);
  int line = 0;
  dwarf_lineno(row, &line);
  SourceLocation place = place_in(unit, dwarf_linesrc(row, nullptr, nullptr), line);

  Dwarf_Files* files = nullptr;
  dwarf_getsrcfiles(unit, &files, nullptr);
  std::vector<SourceFrame> frames;
  for (Dwarf_Die& scope : scopes_at(unit, address - bias)) {
    if (dwarf_tag(&scope) == DW_TAG_subprogram) {
      break;
    }
    if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine) {
      const char* name = dwarf_diename(&scope);
      frames.push_back({name != nullptr ? name : "", place});
      place = place_in(unit, dwarf_filesrc(files, number_of(scope, DW_AT_call_file), nullptr, nullptr),
                       number_of(scope, DW_AT_call_line));
    }
  }
  frames.push_back({function_at(address), place});
  return frames;
}

std::string_view ElfModule::code_at(std::uint64_t address) const {
  Dwarf_Addr bias = 0;
  Elf_Scn* section = dwfl_module_address_section(module_, &address, &bias);
  const Elf_Data* data = section != nullptr ? elf_getdata(section, nullptr) : nullptr;
  if (data == nullptr || data->d_buf == nullptr || address >= data->d_size) {
    return {};
  }
  return std::string_view(static_cast<const char*>(data->d_buf), data->d_size).substr(address);
}

/// The symbol that the loader puts in a slot of the global offset table.
std::string ElfModule::import_in(std::uint64_t slot) const {
  Dwarf_Addr bias = 0;
  Elf* elf = dwfl_module_getelf(module_, &bias);
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header;
    GElf_Rela relocation;
    Elf_Data* data = gelf_getshdr(section, &header) != nullptr && header.sh_type == SHT_RELA
                         ? elf_getdata(section, nullptr)
                         : nullptr;
    for (int i = 0; gelf_getrela(data, i, &relocation) != nullptr; ++i) {
      Elf_Scn* table = relocation.r_offset == slot ? elf_getscn(elf, header.sh_link) : nullptr;
      GElf_Sym symbol;
      if (table != nullptr && gelf_getshdr(table, &header) != nullptr &&
          gelf_getsym(elf_getdata(table, nullptr), GELF_R_SYM(relocation.r_info), &symbol) != nullptr) {
        const char* name = elf_strptr(elf, header.sh_link, symbol.st_name);
        return name != nullptr ? short_name(name) : "";
      }
    }
  }
  return "";
}

std::string ElfModule::imported_callee(std::uint64_t return_address) const {
  constexpr std::size_t length = 6;
  constexpr std::size_t stub_bytes = 16;
  const std::string_view call = code_at(return_address - length).substr(0, length);
  if (call.size() < length) {
    return "";
  }
  const std::uint64_t target = relative_target(call, return_address - length);
  if (call.starts_with("\xff\x15")) {
    return import_in(target);  // a call through the table
  }
  // A direct call leads to a stub of the procedure linkage table, which jumps through it.
  const std::string_view stub = call[1] == '\xe8' ? code_at(target).substr(0, stub_bytes) : "";
  const std::size_t jump = stub.find("\xff\x25");
  return jump != std::string_view::npos && jump + length <= stub.size()
             ? import_in(relative_target(stub.substr(jump, length), target + jump))
             : "";
}

}  // namespace warpglass::lab::profiler
