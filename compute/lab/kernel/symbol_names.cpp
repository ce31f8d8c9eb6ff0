#include "compute/lab/kernel/symbol_names.hpp"

#include <cxxabi.h>

#include <cstdlib>

#include "compute/core/owner.hpp"

namespace warpglass::lab {
namespace {

/// The text without what is inside angle brackets.
std::string without_template_arguments(const std::string& text) {
  std::string outside;
  int depth = 0;
  for (const char letter : text) {
    depth += letter == '<' ? 1 : 0;
    if (depth == 0) {
      outside += letter;
    }
    depth -= letter == '>' && depth > 0 ? 1 : 0;
  }
  return outside;
}

/// The name between the return type and the parameters.
std::string name_in(const std::string& signature) {
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i < signature.size(); ++i) {
    const char letter = signature[i];
    depth += letter == '<' || letter == '{' ? 1 : (letter == '>' || letter == '}' ? -1 : 0);
    if (depth == 0 && letter == '(') {
      return signature.substr(start, i - start);
    }
    start = depth == 0 && letter == ' ' ? i + 1 : start;
  }
  return signature;
}

}  // namespace

std::string short_name(const std::string& symbol) {
  constexpr std::size_t longest_with_arguments = 60;
  const std::string anonymous = "(anonymous namespace)::";
  const Owner<char, std::free> demangled(
      symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr) : nullptr);
  if (!demangled) {
    constexpr std::size_t longest = 72;
    return symbol.size() <= longest ? symbol : symbol.substr(0, longest) + "…";
  }
  std::string signature = demangled.get();
  for (std::size_t at = 0; (at = signature.find(anonymous, at)) != std::string::npos;) {
    signature.erase(at, anonymous.size());
  }
  const std::string name = name_in(signature);
  return name.size() <= longest_with_arguments ? name : without_template_arguments(name);
}

std::string unqualified_name(const std::string& name) {
  const std::string plain = without_template_arguments(name);
  return plain.substr(plain.rfind(':') + 1);
}

}  // namespace warpglass::lab
