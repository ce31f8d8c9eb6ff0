#include "compute/lab/kernel/nvcc.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "compute/core/files/temporary_folder.hpp"
#include "compute/core/text.hpp"
#include "compute/io/text_file.hpp"
#include "compute/lab/kernel/kernel_file.hpp"

namespace warpglass::lab {

namespace {

void require_plain_path(const std::string& path) {
  if (std::filesystem::absolute(path).string().find_first_of("$`\"\\") != std::string::npos) {
    throw InputError({path}, "",
                     "nvcc passes paths through a shell, so this one may not hold $, `, \" or \\");
  }
}

/// The source's folder, and those around it in which collections of samples keep their shared headers.
std::vector<std::string> include_options(const std::string& source) {
  constexpr int levels = 5;
  std::filesystem::path folder = std::filesystem::absolute(source).parent_path();
  std::vector<std::string> options{"-I" + folder.string()};
  for (int level = 0; level < levels; ++level, folder = folder.parent_path()) {
    for (const char* name : {"Common", "common/inc"}) {
      if (std::error_code error; std::filesystem::exists(folder / name / "helper_cuda.h", error)) {
        options.push_back("-I" + (folder / name).string());
      }
    }
  }
  return options;
}

}  // namespace

NvccRun run_nvcc(const std::string& source, std::vector<std::string> arguments) {
  require_plain_path(source);
  const std::vector<std::string> includes = include_options(source);
  arguments.insert(arguments.end(), includes.begin(), includes.end());
  arguments.insert(arguments.end(), {"--extended-lambda", "--expt-relaxed-constexpr"});
  constexpr std::size_t largest_log_bytes = 100'000'000;
  const TemporaryFolder folder;
  const std::string log = folder.path() / "log";
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);

  std::vector<char*> words(arguments.size() + 2);
  std::transform(arguments.begin(), arguments.end(), words.begin() + 1,
                 [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  pid_t child = 0;
  bool has_started = false;
  for (const char* path : {"nvcc", "/usr/local/cuda/bin/nvcc"}) {
    words.front() = const_cast<char*>(path);
    has_started = has_started || posix_spawnp(&child, path, &actions, nullptr, words.data(), environ) == 0;
  }
  posix_spawn_file_actions_destroy(&actions);
  if (!has_started) {
    throw Unavailable("nvcc is not installed, and host code needs it");
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return {status == 0, valid_utf8(read_bytes(log, "nvcc's messages", largest_log_bytes))};
}

void build_program(const std::string& source, const std::vector<std::string>& options,
                   const std::string& program) {
  const std::string text = read_text_file(source, "a source file", largest_source_bytes);
  std::vector<std::string> arguments{"-O3", "-g",    "-lineinfo",
                                     "-o",  program, std::filesystem::absolute(source)};
  if (std::none_of(options.begin(), options.end(), [](const std::string& option) {
        return option.starts_with("-arch") || option.starts_with("-gencode") ||
               option.starts_with("--gpu-arch");
      })) {
    arguments.emplace_back("-arch=native");
  }
  for (const std::string library : {"cublas", "cufft", "curand", "cusolver", "cusparse"}) {
    if (text.find("<" + library) != std::string::npos || text.find("\"" + library) != std::string::npos) {
      arguments.push_back("-l" + library);
    }
  }
  arguments.insert(arguments.end(), options.begin(), options.end());
  if (const NvccRun run = run_nvcc(source, arguments); !run.has_succeeded) {
    throw InputError({source}, "",
                     "nvcc could not build it. --nvcc passes it options, such as --nvcc=-Iinclude\n" +
                         printable(std::string(trimmed(run.log))));
  }
}

}  // namespace warpglass::lab
