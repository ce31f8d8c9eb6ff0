#include "compute/recorder/channel.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <map>
#include <mutex>
#include <thread>

#include "compute/core/errors.hpp"

namespace warpglass::recorder {
namespace {

constexpr std::size_t longest_string = 8000;

/// Bounds the memory of a program that gives each NVTX range a new name.
constexpr std::size_t max_strings = 100'000;

/// After this many nanoseconds with a full buffer, Warpglass is taken to be gone.
constexpr std::int64_t reader_timeout = 10'000'000'000;

struct Channel {
  Ring* ring = nullptr;
  std::atomic<bool> is_open = false;
  std::mutex ring_mutex;
  std::mutex strings_mutex;
  std::map<std::string, std::uint32_t, std::less<>> strings;
};

/// It is never destroyed, because the last records arrive while the process exits.
Channel& channel() {
  static Channel& instance = *new Channel;
  return instance;
}

bool wait_for_room(std::uint64_t end) {
  for (std::int64_t since = 0; end - ring().tail.load(std::memory_order_acquire) > Ring::capacity;) {
    since = since > 0 ? since : now();
    if (now() - since > reader_timeout) {
      channel().is_open = false;
      return false;
    }
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  return true;
}

}  // namespace

void open_channel(const std::string& folder) {
  // The file gets its name once it is whole. The time tells apart the programs that one process executes.
  const std::string name = std::to_string(getpid()) + "-" + std::to_string(now());
  const std::string hidden = folder + "/." + name;
  const int file = open(hidden.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  void* memory = file >= 0 && posix_fallocate(file, 0, sizeof(Ring)) == 0
                     ? mmap(nullptr, sizeof(Ring), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, file, 0)
                     : MAP_FAILED;
  close(file);
  if (memory == MAP_FAILED || std::rename(hidden.c_str(), (folder + "/" + name).c_str()) != 0) {
    throw RunError("no buffer could be made in " + folder);
  }
  channel().ring = static_cast<Ring*>(memory);
  channel().is_open = true;
  pthread_atfork(nullptr, nullptr, [] { channel().is_open = false; });
}

Ring& ring() {
  return *channel().ring;
}

bool is_recording() {
  return channel().is_open.load(std::memory_order_relaxed);
}

void send(RecordType type, const void* record, std::size_t bytes) {
  if (!is_recording()) {
    return;
  }
  const RecordHeader header{static_cast<std::uint16_t>(bytes), type};
  const std::lock_guard lock(channel().ring_mutex);
  const std::uint64_t start = ring().head.load(std::memory_order_relaxed);
  const std::uint64_t end = start + sizeof(header) + bytes;
  if (wait_for_room(end)) {
    ring().write(start, &header, sizeof(header));
    ring().write(start + sizeof(header), record, bytes);
    ring().head.store(end, std::memory_order_release);
  }
}

std::uint32_t intern(std::string_view text) {
  text = text.substr(0, longest_string);
  auto& strings = channel().strings;
  const std::lock_guard lock(channel().strings_mutex);
  if (const auto found = strings.find(text); found != strings.end()) {
    return found->second;
  }
  if (strings.size() == max_strings) {
    return 0;
  }
  send(RecordType::string, text.data(), text.size());
  return strings.emplace(text, strings.size() + 1).first->second;
}

void send_note(std::string_view text) {
  send(RecordType::note, text.data(), std::min(text.size(), longest_string));
}

}  // namespace warpglass::recorder
