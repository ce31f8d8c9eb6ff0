#include "compute/lab/kernel/posted_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "compute/core/text.hpp"
#include "compute/io/text_file.hpp"
#include "compute/lab/kernel/source_constants.hpp"
#include "compute/lab/kernel/source_text.hpp"
#include "compute/lab/kernel/symbol_names.hpp"

namespace warpglass::lab {
namespace {

/// The most text that a declaration or a launch is looked for in.
constexpr std::size_t longest_statement = 4000;

std::string last_identifier(std::string_view text) {
  text = trimmed(text);
  return {std::find_if_not(text.rbegin(), text.rend(), is_identifier_letter).base(), text.end()};
}

/// The items between the first < and the last >.
std::vector<std::string> angle_list(std::string_view text) {
  const std::size_t open = text.find('<');
  const std::size_t close = text.rfind('>');
  return open < close && close != std::string_view::npos ? split_list(text.substr(open + 1, close - open - 1))
                                                         : std::vector<std::string>();
}

struct Definition {
  std::string name;
  std::vector<std::string> template_parameters;
  std::string_view body;
};

/// The names of the namespaces that are open at an offset, each followed by "::".
std::string namespaces_at(std::string_view code, std::size_t offset) {
  std::vector<std::string> scopes;
  for (std::size_t at = 0; (at = code.find_first_of("{}", at)) < offset; ++at) {
    if (code[at] == '}') {
      scopes.resize(scopes.size() - (scopes.empty() ? 0 : 1));
      continue;
    }
    const std::size_t start = at == 0 ? 0 : code.find_last_of(";{}", at - 1) + 1;
    const std::string_view head = code.substr(start, at - start);
    const std::vector<std::size_t> keyword = find_identifier(head, "namespace");
    const std::string name(keyword.empty() ? "" : trimmed(head.substr(keyword.back() + 9)));
    scopes.push_back(name.empty() ? "" : name + "::");
  }
  return fmt::format("{}", fmt::join(scopes, ""));
}

std::vector<Definition> find_definitions(std::string_view code) {
  std::vector<Definition> definitions;
  for (const std::size_t at : find_identifier(code, "__global__")) {
    const std::string_view rest = code.substr(at, longest_statement);
    const std::size_t end = rest.find_first_of("{;");
    if (end == std::string_view::npos || rest[end] == ';' ||
        trimmed(code.substr(code.rfind('\n', at) + 1, 40)).starts_with('#')) {
      continue;
    }
    // The name stands before the first bracket that is not an attribute's.
    std::string name;
    for (std::size_t open = rest.find('(');
         open < end && (name.empty() || (name.starts_with("__") && name.ends_with("__")));
         open = rest.find('(', open + 1)) {
      name = last_identifier(rest.substr(0, open));
    }
    const std::size_t start = code.find_last_of(";{}", at) + 1;
    const std::string_view head = code.substr(start, at - start);
    const std::vector<std::size_t> keyword = find_identifier(head, "template");
    if (!name.empty()) {
      definitions.push_back(
          {namespaces_at(code, at) + name,
           keyword.empty() ? std::vector<std::string>() : angle_list(head.substr(keyword.back())),
           code.substr(at, code.find("\n}", at) - at)});
    }
  }
  return definitions;
}

/// The offsets of the <<< of a kernel's launches, each with the template arguments before it.
std::vector<std::pair<std::size_t, std::string_view>> launches_of(std::string_view code,
                                                                  const std::string& kernel) {
  const std::string name = unqualified_name(kernel);
  std::vector<std::pair<std::size_t, std::string_view>> launches;
  for (const std::size_t at : find_identifier(code, name)) {
    const std::string_view rest = code.substr(at + name.size(), longest_statement);
    const std::size_t open = rest.find("<<<");
    if (open < rest.find_first_of("(;{") && trimmed(rest).starts_with('<')) {
      launches.emplace_back(at + name.size() + open, rest.substr(0, open));
    }
  }
  return launches;
}

std::string template_argument(const std::string& parameter, const std::string& launched,
                              const Definition& kernel, const SourceConstants& constants) {
  const std::string declared = parameter.substr(0, parameter.find('='));
  if (declared.starts_with("class") || declared.starts_with("typename")) {
    const bool is_plain = launched == "int" || launched == "double" || launched == "unsigned int";
    return is_plain ? launched : "float";
  }
  if (declared.starts_with("bool")) {
    return launched == "true" ? "true" : "false";
  }
  const double usual = kernel.body.find("threadIdx.y") != std::string_view::npos ? 16 : 256;
  const bool is_block = lower_case(declared).find("block") != std::string::npos;
  // A source that switches on its block size often launches the largest first, so that size is capped.
  const double value = constants.number(launched).value_or(usual);
  return fmt::format("{:.0f}", is_block && usual == 256 ? std::min(value, usual) : value);
}

}  // namespace

std::string code_with_headers(const KernelSource& source) {
  const std::string own = without_comments(source.text);
  std::string code;
  for (const std::string_view line : lines_of(own)) {
    const std::size_t open = line.find('"');
    if (!trimmed(line).starts_with("#include") || open == std::string_view::npos) {
      continue;
    }
    const auto header =
        std::filesystem::path(source.path).parent_path() / line.substr(open + 1, line.rfind('"') - open - 1);
    if (std::error_code error; std::filesystem::is_regular_file(header, error)) {
      code += without_comments(read_text_file(header, "a source file", largest_source_bytes)) + ";\n";
    }
  }
  return code + own;
}

bool has_host_code(const std::string& text) {
  const std::string code = without_comments(text);
  const std::vector<std::size_t> mains = find_identifier(code, "main");
  return code.find("<<<") != std::string::npos ||
         std::any_of(mains.begin(), mains.end(), [&](std::size_t at) {
           return trimmed(std::string_view(code).substr(at + 4, 40)).starts_with('(');
         });
}

std::vector<std::string> find_kernels(const std::string& code) {
  std::vector<std::string> names;
  for (const Definition& kernel : find_definitions(code)) {
    const auto launches = launches_of(code, kernel.name);
    std::vector<std::string> arguments =
        launches.empty() ? std::vector<std::string>() : angle_list(launches.front().second);
    arguments.resize(kernel.template_parameters.size());
    const SourceConstants constants(code, launches.empty() ? code.size() : launches.front().first);
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      arguments[i] = template_argument(kernel.template_parameters[i], arguments[i], kernel, constants);
    }
    const std::string name =
        kernel.name + (arguments.empty() ? "" : fmt::format("<{}>", fmt::join(arguments, ", ")));
    if (std::find(names.begin(), names.end(), name) == names.end()) {
      names.push_back(name);
    }
  }
  return names;
}

std::optional<PostedLaunch> find_launch(const std::string& code, const std::string& kernel) {
  const auto launches = launches_of(code, kernel);
  std::size_t open = launches.empty() ? code.find("<<<") : launches.front().first;
  if (launches.empty() && open != std::string::npos) {
    const std::size_t end = open > 0 && code[open - 1] == ']' ? code.rfind('[', open) : open;
    const std::string launched = last_identifier(std::string_view(code).substr(0, end));
    const std::vector<Definition> kernels = find_definitions(code);
    const bool is_pointer =
        !launched.empty() && std::none_of(kernels.begin(), kernels.end(), [&](const Definition& each) {
          return unqualified_name(each.name) == launched;
        });
    open = is_pointer ? open : std::string::npos;
  }
  const std::size_t close = code.find(">>>", open);
  if (close == std::string::npos) {
    return std::nullopt;
  }
  const std::string_view text = code;
  return PostedLaunch{
      open, split_list(text.substr(open + 3, close - open - 3)),
      split_list(text.substr(std::min(code.size() - 1, code.find('(', close)) + 1, longest_statement))};
}

std::map<std::string, double> template_values(const std::string& code, const std::string& kernel) {
  const std::vector<std::string> arguments = angle_list(kernel);
  std::map<std::string, double> values;
  for (const Definition& each : find_definitions(code)) {
    const bool is_same = unqualified_name(each.name) == unqualified_name(kernel);
    for (std::size_t i = 0; is_same && i < std::min(arguments.size(), each.template_parameters.size()); ++i) {
      if (const std::optional<double> value = parse_number(arguments[i])) {
        const std::string& parameter = each.template_parameters[i];
        values[last_identifier(parameter.substr(0, parameter.find('=')))] = *value;
      }
    }
  }
  return values;
}

}  // namespace warpglass::lab
