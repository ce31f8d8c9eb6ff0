#include "compute/recorder/host_threads.hpp"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <list>
#include <mutex>

#include "compute/recorder/channel.hpp"

namespace warpglass::recorder {
namespace {

/// In nanoseconds of the thread's CPU time. Such a timer never interrupts a system call.
constexpr long sample_period = 2'000'000;

/// A Python traceback takes hundreds of system calls, so only one sample in this many has one.
constexpr int traceback_period = 4;

/// A signal that programs are unlikely to use.
int sample_signal() {
  return SIGRTMAX - 3;
}

void take_sample(int /*signal*/, siginfo_t* info, void* /*context*/) {
  auto* thread = static_cast<HostThread*>(info->si_value.sival_ptr);
  if (info->si_code != SI_TIMER || thread->outside_since == 0 || thread->has_sample) {
    return;
  }
  const int saved_errno = errno;
  thread->sample_time = now();
  thread->stack.capture();
  thread->traceback.bytes = 0;
  if (thread->samples++ % traceback_period == 0) {
    thread->traceback.capture(thread->scratch);
  }
  thread->has_sample = true;
  errno = saved_errno;
}

void end_thread(void* state) {
  auto& thread = *static_cast<HostThread*>(state);
  timer_delete(thread.timer);
  close(thread.scratch);
  thread.has_ended = true;
}

struct Threads {
  Threads() {
    pthread_key_create(&key, end_thread);
    struct sigaction action{};
    sigaction(sample_signal(), nullptr, &action);
    has_signal = action.sa_handler == SIG_DFL;
    if (has_signal) {
      action.sa_sigaction = take_sample;
      action.sa_flags = SA_SIGINFO | SA_RESTART;
      sigaction(sample_signal(), &action, nullptr);
    }
  }

  pthread_key_t key{};
  bool has_signal = false;
  std::mutex mutex;
  std::list<HostThread> all;
};

Threads& threads() {
  static Threads& instance = *new Threads;
  return instance;
}

void start_timer(HostThread& thread) {
  sigevent event{.sigev_value = {.sival_ptr = &thread}, .sigev_signo = sample_signal()};
  event.sigev_notify = threads().has_signal ? SIGEV_THREAD_ID : SIGEV_NONE;
  event._sigev_un._tid = static_cast<pid_t>(thread.id);
  const itimerspec period{{0, sample_period}, {0, sample_period}};
  if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &thread.timer) == 0) {
    timer_settime(thread.timer, 0, &period, nullptr);
  }
}

/// Linux gives a blocked thread's system call, and last its program counter.
void sample_if_blocked(const HostThread& thread) {
  std::string state;
  std::getline(std::ifstream("/proc/self/task/" + std::to_string(thread.id) + "/syscall"), state);
  if (const std::size_t last = state.rfind(" 0x"); last != std::string::npos && thread.outside_since > 0) {
    Backtrace stack{.depth = 1};
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    stack.addresses[0] = reinterpret_cast<void*>(std::strtoull(&state[last], nullptr, 16));
    send(RecordType::sample,
         Sample{.time = now(), .thread = thread.id, .stack = intern(stack).number, .is_blocked = true});
  }
}

}  // namespace

HostThread& this_thread() {
  if (void* known = pthread_getspecific(threads().key)) {
    return *static_cast<HostThread*>(known);
  }
  const std::lock_guard lock(threads().mutex);
  HostThread& thread = threads().all.emplace_back();
  thread.id = gettid();
  thread.scratch = runs_python() ? memfd_create("traceback", MFD_CLOEXEC) : -1;
  pthread_setspecific(threads().key, &thread);
  start_timer(thread);
  return thread;
}

void collect_samples() {
  const std::lock_guard lock(threads().mutex);
  threads().all.remove_if([](const HostThread& thread) { return thread.has_ended.load(); });
  const HostThread* latest = nullptr;
  for (HostThread& thread : threads().all) {
    if (thread.has_sample) {
      const ScriptLine script = thread.traceback.user_line();
      send(RecordType::sample,
           Sample{thread.sample_time, thread.id, intern(thread.stack).number, script.file, script.line});
      thread.has_sample = false;
    }
    latest = thread.outside_since > (latest != nullptr ? latest->outside_since.load() : 0) ? &thread : latest;
  }
  constexpr std::int64_t shortest_block = 50'000;
  if (latest != nullptr && now() - latest->outside_since > shortest_block) {
    sample_if_blocked(*latest);
  }
}

}  // namespace warpglass::recorder
