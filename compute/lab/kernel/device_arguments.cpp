#include "compute/lab/kernel/device_arguments.hpp"

#include <algorithm>
#include <cstring>

#include "compute/core/run/memory_check.hpp"
#include "compute/core/text.hpp"
#include "compute/lab/kernel/kernel_parameters.hpp"
#include "compute/lab/kernel/loaded_kernel.hpp"

namespace warpglass::lab {
namespace {

/// The size of a guard zone, which keeps the buffer's alignment. Read as a float or a double, its bytes make
/// a NaN.
constexpr std::size_t guard_bytes = 1 << 16;
constexpr std::byte guard_value{0xff};

void require_room(const std::vector<Argument>& arguments) {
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

DeviceArguments::DeviceArguments(Queue& queue, const std::vector<Argument>& arguments)
    : queue_(queue), arguments_(arguments), slots_(arguments.size()) {
  require_room(arguments);
  const Bytes guard(guard_bytes, guard_value);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    Slot& slot = slots_[i];
    slot.value = initial_values(arguments[i], i);
    if (arguments[i].is_buffer()) {
      const std::size_t bytes = slot.value.size();
      slot.pristine = Buffer<std::byte>(queue, bytes + 2 * guard_bytes);
      slot.live = Buffer<std::byte>(queue, slot.pristine.size());
      queue.upload(slot.pristine.data(), guard.data(), guard_bytes);
      queue.upload(slot.pristine.data() + guard_bytes, slot.value.data(), bytes);
      queue.upload(slot.pristine.data() + guard_bytes + bytes, guard.data(), guard_bytes);

      const void* address = slot.live.data() + guard_bytes;
      slot.value = Bytes(sizeof(address));
      std::memcpy(slot.value.data(), static_cast<const void*>(&address), sizeof(address));
    }
    pointers_.push_back(slot.value.data());
  }
}

void DeviceArguments::restore(const Slot& slot) {
  if (slot.live.size() > 0) {
    copy_on_gpu(queue_, slot.live.data(), slot.pristine.data(), slot.live.size());
  }
}

void DeviceArguments::restore_all() {
  for (const Slot& slot : slots_) {
    restore(slot);
  }
}

void DeviceArguments::restore_inouts() {
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    if (arguments_[i].kind == Argument::Kind::inout) {
      restore(slots_[i]);
    }
  }
}

std::span<const std::byte> DeviceArguments::read(std::size_t argument) {
  const std::size_t bytes = arguments_[argument].bytes();
  return {static_cast<const std::byte*>(queue_.read_back(slots_[argument].live.data() + guard_bytes, bytes)),
          bytes};
}

std::optional<std::string> DeviceArguments::overrun() {
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    const Buffer<std::byte>& live = slots_[i].live;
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
