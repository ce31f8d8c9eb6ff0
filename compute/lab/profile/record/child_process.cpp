#include "compute/lab/profile/record/child_process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <filesystem>
#include <system_error>

#include "compute/core/errors.hpp"

namespace warpglass::lab::profiler {
namespace {

/// The signal's number, negated if the terminal sent it.
std::atomic<int> caught_signal = 0;

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::transform(words.begin(), words.end(), pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

void add_environment(std::vector<std::string>& settings) {
  const auto own = static_cast<std::ptrdiff_t>(settings.size());
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string setting = *entry;
    const std::string name = setting.substr(0, setting.find('=') + 1);
    if (std::none_of(settings.begin(), settings.begin() + own,
                     [&](const std::string& other) { return other.starts_with(name); })) {
      settings.push_back(setting);
    }
  }
}

}  // namespace

ChildProcess::ChildProcess(const std::vector<std::string>& command, std::vector<std::string> settings) {
  std::vector<std::string> words = command;
  add_environment(settings);
  const std::vector<char*> arguments = pointers_to(words);
  const std::vector<char*> environment = pointers_to(settings);

  // The pipe closes when the program starts, and otherwise carries the error.
  std::array<int, 2> pipe{};
  id_ = pipe2(pipe.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (id_ < 0) {
    throw std::system_error(errno, std::generic_category(), "no process could be started");
  }
  int error = 0;
  if (id_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    execvpe(arguments.front(), arguments.data(), environment.data());
    error = errno;
    _exit(write(pipe[1], &error, sizeof(error)) > 0 ? 127 : 126);
  }
  close(pipe[1]);
  const bool has_failed = read(pipe[0], &error, sizeof(error)) > 0;
  close(pipe[0]);
  if (has_failed) {
    waitpid(id_, nullptr, 0);
    std::error_code ignored;
    const bool is_here = error == ENOENT && std::filesystem::exists(command.front(), ignored) &&
                         command.front().find('/') == std::string::npos;
    throw InputError({command.front()}, "",
                     "it could not be run: " + std::generic_category().message(error) +
                         (is_here ? ". For the file in this folder, write ./" + command.front() : ""));
  }
}

ChildProcess::~ChildProcess() {
  if (!status()) {
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }
}

std::optional<int> ChildProcess::status() {
  if (int status = 0; !status_ && waitpid(id_, &status, WNOHANG) != 0) {
    status_ = status;
  }
  return status_;
}

SignalCatcher::SignalCatcher() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler != SIG_IGN) {
      before_.emplace_back(signal, action);
      action.sa_sigaction = [](int number, siginfo_t* info, void* /*context*/) {
        caught_signal = info->si_code == SI_KERNEL ? -number : number;
      };
      action.sa_flags = SA_SIGINFO | SA_RESTART;
      sigaction(signal, &action, nullptr);
    }
  }
}

SignalCatcher::~SignalCatcher() {
  for (const auto& [signal, action] : before_) {
    sigaction(signal, &action, nullptr);
  }
}

std::optional<SignalCatcher::Caught> SignalCatcher::take() {
  const int number = caught_signal.exchange(0);
  return number == 0 ? std::nullopt : std::optional(Caught{std::abs(number), number < 0});
}

}  // namespace warpglass::lab::profiler
