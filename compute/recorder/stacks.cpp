#include "compute/recorder/stacks.hpp"

#define UNW_LOCAL_ONLY
#include <dlfcn.h>
#include <libunwind.h>
#include <link.h>
#include <unistd.h>

#include <charconv>
#include <filesystem>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "compute/recorder/channel.hpp"

namespace warpglass::recorder {
namespace {

constexpr std::size_t max_stacks = 100'000;

StackFrame locate(void* address) {
  dl_find_object object{};
  if (_dl_find_object(address, &object) != 0) {
    return {};
  }
  static auto& modules = *new std::unordered_map<std::string, std::uint32_t>;
  const link_map& module = *object.dlfo_link_map;
  const auto [entry, is_new] = modules.try_emplace(module.l_name);
  if (is_new) {
    std::error_code error;
    const char* path = module.l_name[0] == '\0' ? "/proc/self/exe" : module.l_name;
    entry->second = intern(std::filesystem::canonical(path, error).native());
  }
  return {reinterpret_cast<std::uintptr_t>(address) - module.l_addr, entry->second};
}

/// The functions of CPython that faulthandler uses, which need no lock.
struct Python {
  template <class Function>
  static Function* find(const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
  }

  int (*is_initialized)() = find<int()>("Py_IsInitialized");
  void* (*thread_state)() = find<void*()>("PyGILState_GetThisThreadState");
  void (*dump_traceback)(int, void*) = find<void(int, void*)>("_Py_DumpTraceback");
};

const Python& python() {
  static const Python functions;
  return functions;
}

}  // namespace

void Backtrace::capture() {
  depth = unw_backtrace(addresses.data(), static_cast<int>(addresses.size()));
}

KnownStack intern(const Backtrace& stack) {
  static auto& mutex = *new std::mutex;
  static auto& known = *new std::unordered_map<std::size_t, KnownStack>;
  const std::size_t hash = std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(stack.addresses.data()), stack.depth * sizeof(void*)});
  const std::lock_guard lock(mutex);
  auto found = known.find(hash);
  if (found == known.end()) {
    if (known.size() == max_stacks) {
      return {};
    }
    std::vector<StackFrame> frames(stack.depth);
    std::transform(stack.addresses.begin(), stack.addresses.begin() + stack.depth, frames.begin(), locate);
    send(RecordType::stack, frames.data(), frames.size() * sizeof(StackFrame));
    found = known.emplace(hash, KnownStack{static_cast<std::uint32_t>(known.size() + 1)}).first;
  }
  ++found->second.visits;
  return found->second;
}

bool runs_python() {
  return python().is_initialized != nullptr;
}

void ScriptTraceback::capture(int scratch) {
  bytes = 0;
  if (python().dump_traceback == nullptr || python().is_initialized() == 0) {
    return;
  }
  if (void* thread = python().thread_state()) {
    lseek(scratch, 0, SEEK_SET);
    python().dump_traceback(scratch, thread);
    const auto written = static_cast<std::size_t>(lseek(scratch, 0, SEEK_CUR));
    bytes = std::max<ssize_t>(0, pread(scratch, text.data(), std::min(written, text.size()), 0));
  }
}

ScriptLine ScriptTraceback::user_line() const {
  constexpr std::string_view opening = "File \"";
  constexpr std::string_view closing = "\", line ";
  constexpr auto nowhere = std::string_view::npos;
  const std::string_view all(text.data(), bytes);
  for (std::size_t at = all.find(opening); at != nowhere; at = all.find(opening, at)) {
    at += opening.size();
    const std::size_t end = all.find(closing, at);
    const std::string_view file = all.substr(at, end - at);
    if (end != nowhere && !file.starts_with('<') && file.find("-packages/") == nowhere &&
        file.find("/lib/python3") == nowhere) {
      std::error_code error;
      ScriptLine place{.file = intern(std::filesystem::absolute(file, error).native())};
      std::from_chars(all.data() + end + closing.size(), all.data() + all.size(), place.line);
      return place;
    }
  }
  return {};
}

}  // namespace warpglass::recorder
