#include "compute/lab/kernel/argument_binding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "compute/core/text.hpp"
#include "compute/lab/kernel/argument_tables.hpp"
#include "compute/lab/kernel/launch_plan.hpp"

namespace warpglass::lab {
namespace {

/// Nothing says how far a kernel reaches into an inferred buffer, so it has room for this many items a
/// thread, if that stays within so many bytes.
constexpr double spare_factor = 8;
constexpr double spare_bytes = 256e6;
constexpr double smallest_inferred_count = 1 << 18;

bool is_uniform(const Slot& slot) {
  const auto is_like_first = [&](const Field& field) { return field.element == slot.fields.front().element; };
  return !slot.fields.empty() && std::all_of(slot.fields.begin(), slot.fields.end(), is_like_first) &&
         slot.item_bytes % info_of(slot.fields.front().element).bytes == 0;
}

/// Signedness does not matter.
bool are_alike(Element a, Element b) {
  return a == b || (!info_of(a).is_real && !info_of(b).is_real && info_of(a).bytes == info_of(b).bytes);
}

bool suits(const Argument& argument, const Slot& slot) {
  switch (slot.kind) {
    case Slot::Kind::pointer:
      return argument.is_buffer() &&
             (!is_uniform(slot) || are_alike(argument.element, slot.fields.front().element));
    case Slot::Kind::texture:
      return argument.kind == Argument::Kind::texture;
    case Slot::Kind::number:
      return argument.is_scalar() && are_alike(argument.element, slot.fields.front().element);
    case Slot::Kind::array:
      return argument.kind == Argument::Kind::values && argument.bytes() <= slot.items * slot.item_bytes;
    case Slot::Kind::unsupported:
      break;
  }
  return false;
}

std::string description_of(const Slot& slot) {
  if (slot.kind != Slot::Kind::number || info_of(slot.fields.front().element).is_real) {
    return slot.type;
  }
  return fmt::format("{}, a whole number of {} bytes", slot.type, slot.item_bytes);
}

class Binder {
 public:
  Binder(const Scene& scene, const Signature& signature, const InferredValues& values, KernelFile& file)
      : signature_(signature),
        values_(values),
        file_(file),
        size_(read_sides(scene.entry("kernel"), "size")) {
    for (const Entry& entry : scene.entries("argument")) {
      tables_.emplace(entry.text("name"), entry);
    }
    for (const Entry& entry : scene.entries("constant")) {
      tables_.emplace(entry.text("name"), entry);
    }
    find_positional(scene.entries("argument"));
  }

  void bind() {
    for (const Variable& parameter : signature_.parameters) {
      bind_parameter(parameter);
    }
    for (const Variable& constant : signature_.constants) {
      const bool is_given = std::any_of(constant.members.begin(), constant.members.end(),
                                        [&](const Slot& slot) { return tables_.contains(slot.name); });
      if (!is_given && !constant.has_initializer && !is_cuda_source(file_.path)) {
        file_.warnings.push_back(
            fmt::format("{}: {} reads the __constant__ {}, which nothing fills, so it gets made-up values. A "
                        "[[constant]] can give it",
                        file_.path, file_.kernel.name, in_quotes(constant.name)));
      }
      if (is_given || !constant.has_initializer) {
        bind_slots(constant);
      }
    }
    for (const auto& [name, entry] : tables_) {
      entry.fail("name", fmt::format("{} uses nothing named {}. {}", file_.kernel.name, in_quotes(name),
                                     suggestion(name, names_)));
    }
  }

 private:
  /// As many tables as parameters are those parameters in order. Fewer, or ones with no kind, go by name.
  void find_positional(std::vector<Entry> entries) {
    std::erase_if(entries,
                  [](const Entry& entry) { return entry.text("name").find('.') != std::string::npos; });
    const auto& parameters = signature_.parameters;
    const bool have_kinds =
        std::any_of(entries.begin(), entries.end(), [](const Entry& entry) { return entry.given("kind"); });
    const bool have_names = std::all_of(entries.begin(), entries.end(), [&](const Entry& entry) {
      return std::any_of(parameters.begin(), parameters.end(),
                         [&](const Variable& each) { return each.name == entry.text("name"); });
    });
    if (entries.size() == parameters.size()
            ? have_names && !have_kinds
            : entries.size() < parameters.size() && (have_names || !have_kinds)) {
      return;
    }
    if (entries.size() != parameters.size()) {
      throw InputError(file_.kernel.where.place, file_.kernel.where.key,
                       fmt::format("{} takes {} arguments, and this file gives {}", file_.kernel.name,
                                   parameters.size(), entries.size()));
    }
    for (const Entry& entry : entries) {
      tables_.erase(entry.text("name"));
    }
    positional_ = std::move(entries);
  }

  void bind_parameter(const Variable& parameter) {
    const std::size_t index = file_.variables.size();
    if (positional_.empty() || positional_[index].text("kind") == "structure") {
      bind_slots(parameter);
      return;
    }
    Argument argument = read_argument(positional_[index], size_, std::nullopt);
    // A structure may also be given as one number that holds its bytes.
    const bool is_whole = parameter.members.size() != 1 || parameter.members.front().name != parameter.name;
    if (is_whole ? !argument.is_scalar() || argument.bytes() != parameter.bytes
                 : !suits(argument, parameter.members.front())) {
      refuse(argument, is_whole ? "a structure. Give it the kind \"structure\""
                                : description_of(parameter.members.front()));
    }
    file_.variables.push_back({"", parameter.bytes});
    add(std::move(argument), Slot{});
  }

  void bind_slots(const Variable& variable) {
    file_.variables.push_back({variable.symbol, variable.bytes});
    for (const Slot& slot : variable.members) {
      names_.push_back(slot.name);
      if (slot.kind == Slot::Kind::unsupported) {
        throw InputError(
            file_.kernel.where.place, file_.kernel.where.key,
            fmt::format(
                "{} of {} is {}, which Warpglass cannot fill. `warpglass profile` measures it in its program",
                in_quotes(slot.name), file_.kernel.name, slot.type));
      }
      Argument argument = infer(slot);
      if (const auto table = tables_.extract(slot.name)) {
        argument = read_argument(table.mapped(), size_, argument);
      }
      if (!suits(argument, slot)) {
        file_.variables.pop_back();
        refuse(argument, description_of(slot));
      }
      add(std::move(argument), slot);
    }
  }

  [[noreturn]] void refuse(const Argument& argument, const std::string& wanted) const {
    const std::size_t index = file_.variables.size();
    throw InputError(
        argument.where.place, argument.where.key,
        fmt::format(
            "{} does not suit {} of {}, which is {}{}", in_quotes(argument.name),
            index < signature_.parameters.size() ? fmt::format("parameter {}", index + 1) : "the constant",
            file_.kernel.name, wanted,
            argument.is_buffer() ? fmt::format(". Its type here is {}", info_of(argument.element).name)
                                 : ""));
  }

  void add(Argument argument, const Slot& slot) {
    argument.variable = file_.variables.size() - 1;
    argument.offset = slot.offset;
    argument.texture_dimensions = signature_.texture_dimensions;
    file_.arguments.push_back(std::move(argument));
  }

  double value_of(const Slot& slot) const {
    const auto found = values_.find(slot.name);
    const double value = found != values_.end() ? found->second : usual_value(slot, size_);
    return info_of(slot.fields.front().element).is_real ? value : std::trunc(value);
  }

  /// The items that a kernel may index: its threads, any count that it is given, or a product of two sides.
  double reach() const {
    constexpr double largest_side = 8192;
    std::multiset<double, std::greater<>> counts{1, 1};
    for (const Variable& parameter : signature_.parameters) {
      for (const Slot& slot : parameter.members) {
        counts.insert(slot.kind == Slot::Kind::number ? value_of(slot) : 1);
      }
    }
    const double largest = *counts.begin();
    return std::max(volume(size_), largest * (largest <= largest_side ? *std::next(counts.begin()) : 1));
  }

  Argument infer(const Slot& slot) const {
    Argument argument{.name = slot.name, .where = file_.kernel.where, .fill = Argument::Fill::random};
    if (slot.kind == Slot::Kind::texture) {
      argument.kind = Argument::Kind::texture;
      argument.element = signature_.texture_element;
      argument.count = static_cast<std::int64_t>(volume(size_));
      return argument;
    }
    if (is_uniform(slot)) {
      argument.element = slot.fields.front().element;
      argument.components = static_cast<int>(slot.item_bytes / info_of(argument.element).bytes);
    } else if (!slot.fields.empty()) {
      argument.element = Element::uint8;
      argument.components = static_cast<int>(slot.item_bytes);
      argument.fields = slot.fields;
    }
    argument.high =
        argument.is_real() || !argument.fields.empty() ? 1 : (argument.element == Element::int8 ? 127 : 255);
    if (slot.kind == Slot::Kind::number) {
      argument.kind = Argument::Kind::scalar;
      argument.value = value_of(slot);
    } else if (slot.kind == Slot::Kind::array) {
      argument.kind = Argument::Kind::values;
      argument.count = static_cast<std::int64_t>(slot.items);
    } else {
      infer_buffer(slot, argument);
    }
    return argument;
  }

  void infer_buffer(const Slot& slot, Argument& argument) const {
    argument.kind = !slot.is_written ? Argument::Kind::input
                                     : (slot.is_read ? Argument::Kind::inout : Argument::Kind::output);
    argument.fill = argument.kind == Argument::Kind::output ? Argument::Fill::zeros : argument.fill;
    const double items = reach();
    const double item_bytes = static_cast<double>(std::max<std::size_t>(slot.item_bytes, 1));
    argument.count =
        static_cast<std::int64_t>(std::max({items, std::min(spare_factor * items, spare_bytes / item_bytes),
                                            smallest_inferred_count / item_bytes * 4}));
    argument.used_count = static_cast<std::int64_t>(volume(size_));
  }

  const Signature& signature_;
  const InferredValues& values_;
  KernelFile& file_;
  Sides size_;
  std::vector<Entry> positional_;
  std::map<std::string, Entry> tables_;  ///< Those that go by name, and are not yet used.
  std::vector<std::string> names_;
};

}  // namespace

void bind_arguments(const Scene& scene, const std::optional<Signature>& signature,
                    const InferredValues& values, KernelFile& file) {
  if (signature) {
    Binder(scene, *signature, values, file).bind();
    return;
  }
  for (const Entry& entry : scene.entries("argument")) {
    file.arguments.push_back(read_argument(entry, read_sides(scene.entry("kernel"), "size"), std::nullopt));
  }
}

void require_same_parameters(const Signature& kernel, const Signature& reference,
                             const KernelSource& source) {
  const auto same_slot = [](const Slot& a, const Slot& b) {
    return a.kind == b.kind && (!is_uniform(a) || !is_uniform(b) ||
                                are_alike(a.fields.front().element, b.fields.front().element));
  };
  const auto same = [&](const Variable& a, const Variable& b) {
    return a.bytes == b.bytes &&
           std::equal(a.members.begin(), a.members.end(), b.members.begin(), b.members.end(), same_slot);
  };
  if (!std::equal(kernel.parameters.begin(), kernel.parameters.end(), reference.parameters.begin(),
                  reference.parameters.end(), same)) {
    throw InputError(source.where.place, source.where.key,
                     source.name + " does not take the same types as the kernel");
  }
}

}  // namespace warpglass::lab
