#include "compute/recorder/recorder.hpp"

#include <dlfcn.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "compute/core/device/cupti.hpp"
#include "compute/recorder/activities.hpp"
#include "compute/recorder/call_gate.hpp"
#include "compute/recorder/calls.hpp"
#include "compute/recorder/channel.hpp"
#include "compute/recorder/host_threads.hpp"
#include "compute/recorder/kernel_counting.hpp"

namespace warpglass::recorder {
namespace {

constexpr timespec tick{0, 4'000'000};
constexpr int ticks_between_flushes = 12;
constexpr int ticks_for_last_flush = 250;

/// Held while the service thread is in CUPTI, which must not be used once the process exits.
std::timed_mutex& service_mutex() {
  static auto& mutex = *new std::timed_mutex;
  return mutex;
}

[[noreturn]] void serve() {
  for (int ticks = 1;; ++ticks) {
    nanosleep(&tick, nullptr);
    const std::lock_guard lock(service_mutex());
    collect_samples();
    const std::uint32_t requests = ring().flush_requests;
    if (const bool is_forced = requests != ring().flushes; is_forced || ticks % ticks_between_flushes == 0) {
      call_gate().with_priority([is_forced] { flush_activities(is_forced); });
      ring().flushes = requests;
    }
  }
}

/// Has the service thread save what CUPTI holds, and then lets the signal end the process.
void flush_and_die(int signal) {
  const std::uint32_t request = is_recording() ? ++ring().flush_requests : 0;
  for (int i = 0; i < ticks_for_last_flush && ring().flushes < request; ++i) {
    nanosleep(&tick, nullptr);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void flush_at_exit() {
  if (is_recording() && service_mutex().try_lock_for(std::chrono::seconds(1))) {
    flush_activities(true);
  }
}

/// Takes the fatal signals that the program leaves at their defaults.
void catch_fatal_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL}) {
    struct sigaction action{};
    if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_DFL) {
      action.sa_handler = flush_and_die;
      action.sa_flags = SA_ONSTACK;
      sigaction(signal, &action, nullptr);
    }
  }
}

/// The thread blocks every signal, so that the program's own threads get them.
void start_service_thread() {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  std::thread(serve).detach();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

bool start() {
  const char* folder = std::getenv(folder_variable);
  if (folder == nullptr) {
    return false;
  }
  try {
    open_channel(folder);
    if (std::getenv(counters_variable) != nullptr) {
      enable_counting();
    }
    trace_activities();
    trace_calls();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "warpglass: this process is not recorded: %s\n", error.what());
    return false;
  }
  start_service_thread();
  catch_fatal_signals();
  std::atexit(flush_at_exit);
  return true;
}

bool start_once() {
  static const bool has_started = start();
  return has_started;
}

}  // namespace
}  // namespace warpglass::recorder

using namespace warpglass;

const char* warpglass_recorder_path() {
  static const int anchor = 0;
  Dl_info library{};
  dladdr(&anchor, &library);
  return library.dli_fname;
}

const char* warpglass_recorder_fault() {
  try {
    cupti();
    return nullptr;
  } catch (const Unavailable& error) {
    static const std::string fault = error.what();
    return fault.c_str();
  }
}

double warpglass_recorder_seconds() {
  return 1e-9 * static_cast<double>(recorder::callback_time());
}

// NOLINTBEGIN(readability-identifier-naming): CUDA and NVTX look these up by name

extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
  recorder::start_once();
  return 1;
}

extern "C" [[gnu::visibility("default")]] int InitializeInjectionNvtx2(void* get_export_table) {
  return recorder::start_once() ? WG_LOADED(cupti(), InitializeInjectionNvtx2)(get_export_table) : 0;
}

// NOLINTEND(readability-identifier-naming)
