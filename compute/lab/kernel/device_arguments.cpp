#include "compute/lab/kernel/device_arguments.hpp"

#include <algorithm>
#include <cstring>

#include "compute/core/run/memory_check.hpp"
#include "compute/core/text.hpp"
#include "compute/lab/kernel/kernel_parameters.hpp"

namespace warpglass::lab {
namespace {

/// The size of a guard zone, which keeps the buffer's alignment. Read as a float or a double, its bytes make
/// a NaN.
constexpr std::size_t guard_bytes = 1 << 16;
constexpr std::byte guard_value{0xff};

void require_room(const std::vector<Argument>& arguments) {
  if (arguments.empty()) {
    return;
  }
  const Argument& largest =
      *std::max_element(arguments.begin(), arguments.end(),
                        [](const Argument& a, const Argument& b) { return a.bytes() < b.bytes(); });
  Footprint footprint{.host_bytes = static_cast<double>(largest.bytes()), .blame = largest.where};
  footprint.blame.cause = "with the other buffers and a copy of each, " + in_quotes(largest.name);
  for (const Argument& argument : arguments) {
    footprint.working_bytes += 2.0 * static_cast<double>(argument.bytes() + 2 * guard_bytes);
    footprint.host_bytes += argument.is_checked() ? static_cast<double>(argument.bytes()) : 0;
  }
  require_memory(footprint, Scene(kernel_file_type()), Backend::cuda, Replacing::no);
}

}  // namespace

DeviceArguments::DeviceArguments(Queue& queue, const KernelFile& file)
    : queue_(queue), arguments_(file.arguments), storage_(file.arguments.size()) {
  require_room(arguments_);
  for (const KernelVariable& variable : file.variables) {
    (variable.symbol.empty() ? parameters_.emplace_back() : constants_[variable.symbol])
        .resize(variable.bytes);
  }
  for (std::size_t i = 0; i < arguments_.size(); ++i) {
    const Argument& argument = arguments_[i];
    const std::string& symbol = file.variables[argument.variable].symbol;
    Bytes& variable = symbol.empty() ? parameters_[argument.variable] : constants_[symbol];
    const Bytes value = place(i, file.size);
    std::copy_n(value.begin(), std::min(value.size(), variable.size() - argument.offset),
                variable.data() + argument.offset);
  }
  for (Bytes& parameter : parameters_) {
    pointers_.push_back(parameter.data());
  }
}

Bytes DeviceArguments::place(std::size_t index, const Sides& size) {
  const Argument& argument = arguments_[index];
  Storage& storage = storage_[index];
  Bytes values = initial_values(argument, index);
  std::uint64_t handle = 0;
  if (argument.kind == Argument::Kind::texture) {
    storage.texture = make_texture(argument, size, values.data());
    handle = *storage.texture;
  } else if (argument.is_buffer()) {
    const Bytes guard(guard_bytes, guard_value);
    storage.pristine = Buffer<std::byte>(queue_, values.size() + 2 * guard_bytes);
    storage.live = Buffer<std::byte>(queue_, storage.pristine.size());
    queue_.upload(storage.pristine.data(), guard.data(), guard_bytes);
    queue_.upload(storage.pristine.data() + guard_bytes, values.data(), values.size());
    queue_.upload(storage.pristine.data() + guard_bytes + values.size(), guard.data(), guard_bytes);
    handle = reinterpret_cast<std::uintptr_t>(storage.live.data() + guard_bytes);
  } else {
    return values;
  }
  values = Bytes(sizeof(handle));
  std::memcpy(values.data(), &handle, sizeof(handle));
  return values;
}

void DeviceArguments::restore(const Storage& storage) {
  if (storage.live.size() > 0) {
    copy_on_gpu(queue_, storage.live.data(), storage.pristine.data(), storage.live.size());
  }
}

void DeviceArguments::restore_all() {
  for (const Storage& storage : storage_) {
    restore(storage);
  }
}

void DeviceArguments::restore_inouts() {
  for (std::size_t i = 0; i < storage_.size(); ++i) {
    if (arguments_[i].kind == Argument::Kind::inout) {
      restore(storage_[i]);
    }
  }
}

std::span<const std::byte> DeviceArguments::read(std::size_t argument) {
  const std::size_t bytes = arguments_[argument].bytes();
  return {
      static_cast<const std::byte*>(queue_.read_back(storage_[argument].live.data() + guard_bytes, bytes)),
      bytes};
}

std::optional<std::string> DeviceArguments::overrun() {
  for (std::size_t i = 0; i < storage_.size(); ++i) {
    const Buffer<std::byte>& live = storage_[i].live;
    const auto is_touched = [&](std::size_t first) {
      return live.download(first, guard_bytes) != Bytes(guard_bytes, guard_value);
    };
    if (live.size() > 0 && is_touched(live.size() - guard_bytes)) {
      return "it wrote past the end of " + arguments_[i].name;
    }
    if (live.size() > 0 && is_touched(0)) {
      return "it wrote before the start of " + arguments_[i].name;
    }
  }
  return std::nullopt;
}

}  // namespace warpglass::lab
