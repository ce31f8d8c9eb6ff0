#include "compute/core/scene/named_values.hpp"

#include <algorithm>

#include "compute/core/text.hpp"

namespace warpglass {

NamedValues parse_named_values(std::string_view text) {
  NamedValues values;
  while (!text.empty()) {
    const std::string_view part = text.substr(0, text.find(';'));
    text.remove_prefix(std::min(part.size() + 1, text.size()));
    const std::size_t sign = std::min(part.find('='), part.size());
    if (!trimmed(part).empty()) {
      values.push_back({std::string(trimmed(part.substr(0, sign))),
                        std::string(trimmed(part.substr(std::min(sign + 1, part.size()))))});
    }
  }
  return values;
}

std::string with_named_value(std::string_view text, const NamedValue& changed) {
  NamedValues values = parse_named_values(text);
  const auto known = std::ranges::find(values, changed.name, &NamedValue::name);
  (known != values.end() ? *known : values.emplace_back()) = changed;
  std::string joined;
  for (const auto& [name, value] : values) {
    if (!value.empty()) {
      joined.append(joined.empty() ? "" : "; ").append(name).append(" = ").append(value);
    }
  }
  return joined;
}

}  // namespace warpglass
