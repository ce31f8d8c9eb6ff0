#include "compute/recorder/printing_kernels.hpp"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <mutex>
#include <set>
#include <string>
#include <vector>

namespace warpglass::recorder {
namespace {

/// The flag in `st_other` that marks a kernel.
constexpr unsigned entry_flag = 0x10;

// Each function's section .nv.info.NAME lists attributes: a format, a kind, and for this format a size and
// data.
constexpr std::uint8_t sized_format = 4;
constexpr std::uint8_t externs_attribute = 0x0f;

struct PrintingKernels {
  std::mutex mutex;
  std::set<std::string, std::less<>> symbols;
};

PrintingKernels& printing_kernels() {
  static PrintingKernels& instance = *new PrintingKernels;
  return instance;
}

std::string_view part_of(std::string_view bytes, std::size_t offset,
                         std::size_t size = std::string_view::npos) {
  return bytes.substr(std::min(offset, bytes.size()), size);
}

template <class T>
std::vector<T> array_in(std::string_view bytes) {
  std::vector<T> items(bytes.size() / sizeof(T));
  std::copy_n(bytes.begin(), items.size() * sizeof(T), reinterpret_cast<char*>(items.data()));
  return items;
}

std::string_view name_at(std::string_view names, std::size_t offset) {
  return part_of(names, offset, part_of(names, offset).find('\0'));
}

/// The symbols of the external functions that a function calls.
std::vector<std::uint32_t> externs_in(std::string_view info) {
  constexpr std::size_t header_bytes = 4;
  while (info.size() >= header_bytes) {
    const std::size_t size = info[0] == sized_format ? array_in<std::uint16_t>(info.substr(2, 2)).front() : 0;
    if (info[1] == externs_attribute) {
      return array_in<std::uint32_t>(info.substr(header_bytes, size));
    }
    info = part_of(info, header_bytes + size);
  }
  return {};
}

}  // namespace

void note_printing_kernels(std::string_view cubin) {
  constexpr const char* printer = "vprintf";
  constexpr std::string_view info_prefix = ".nv.info.";
  if (!cubin.starts_with(ELFMAG) || cubin.size() < sizeof(Elf64_Ehdr) ||
      memmem(cubin.data(), cubin.size(), printer, std::strlen(printer)) == nullptr) {
    return;
  }
  const Elf64_Ehdr header = array_in<Elf64_Ehdr>(cubin.substr(0, sizeof(Elf64_Ehdr))).front();
  const auto sections =
      array_in<Elf64_Shdr>(part_of(cubin, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr)));
  const auto contents = [&](const Elf64_Shdr& section) {
    return part_of(cubin, section.sh_offset, section.sh_size);
  };
  const auto table = std::find_if(sections.begin(), sections.end(),
                                  [](const Elf64_Shdr& each) { return each.sh_type == SHT_SYMTAB; });
  if (table == sections.end()) {
    return;
  }
  const auto symbols = array_in<Elf64_Sym>(contents(*table));
  const auto name_of = [&](const Elf64_Sym& symbol) {
    return name_at(contents(sections.at(table->sh_link)), symbol.st_name);
  };
  std::set<std::string_view> kernels;
  for (const Elf64_Sym& symbol : symbols) {
    if ((symbol.st_other & entry_flag) != 0) {
      kernels.insert(name_of(symbol));
    }
  }

  const std::lock_guard lock(printing_kernels().mutex);
  for (const Elf64_Shdr& section : sections) {
    const std::string_view name = name_at(contents(sections.at(header.e_shstrndx)), section.sh_name);
    const std::vector<std::uint32_t> externs =
        externs_in(name.starts_with(info_prefix) ? contents(section) : "");
    if (std::none_of(externs.begin(), externs.end(), [&](std::uint32_t index) {
          return index < symbols.size() && name_of(symbols[index]) == printer;
        })) {
      continue;
    }
    // Any kernel may call a function that was compiled separately.
    if (const std::string_view function = name.substr(info_prefix.size()); kernels.contains(function)) {
      printing_kernels().symbols.emplace(function);
    } else {
      printing_kernels().symbols.insert(kernels.begin(), kernels.end());
    }
  }
}

bool may_print(const char* symbol) {
  const std::lock_guard lock(printing_kernels().mutex);
  return printing_kernels().symbols.contains(symbol);
}

}  // namespace warpglass::recorder
