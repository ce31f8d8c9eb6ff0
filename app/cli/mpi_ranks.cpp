#include "app/cli/mpi_ranks.hpp"

#include <fmt/format.h>
#include <mpi.h>
#include <sched.h>

#include <QtGlobal>
#include <algorithm>
#include <memory>
#include <thread>

#include "app/cli/terminal.hpp"
#include "compute/core/device/devices.hpp"
#include "compute/core/errors.hpp"

namespace warpglass {
namespace {

/// MPI's counts are ints, and its reductions take as much memory again.
constexpr std::size_t longestMessage = std::size_t{1} << 26;

template <class Byte, class Post>
void inMessages(std::span<Byte> bytes, const Post& post) {
  for (std::size_t first = 0; first < bytes.size(); first += longestMessage) {
    post(bytes.data() + first, static_cast<int>(std::min(longestMessage, bytes.size() - first)));
  }
}

/// Waits with sleeps. MPI's own waits spin, which would take a core from a rank that has work.
void waitPolitely(std::vector<MPI_Request>& requests, const std::function<void(double seconds)>& waiting) {
  constexpr double eagerSeconds = 0.05;
  const Stopwatch clock;
  for (int done = 0; MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done,
                                 MPI_STATUSES_IGNORE) == MPI_SUCCESS &&
                     done == 0;) {
    waiting(clock.seconds());
    if (clock.seconds() < eagerSeconds) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
  }
  requests.clear();
}

/// Divides this machine's GPUs and cores among its ranks. Returns the first rank on the machine.
int shareMachine(int rank) {
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  int place = 0;
  int sharers = 1;
  MPI_Comm_rank(machine, &place);
  MPI_Comm_size(machine, &sharers);
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof cores, &cores);
  MPI_Allreduce(MPI_IN_PLACE, &cores, sizeof cores, MPI_BYTE, MPI_BOR, machine);
  MPI_Bcast(&rank, 1, MPI_INT, 0, machine);
  MPI_Comm_free(&machine);

  choose_gpu(place);
  limit_cpu_threads(std::clamp(CPU_COUNT(&cores) / sharers, 1, cpu_threads()));
  return rank;
}

class MpiRanks final : public Ranks {
 public:
  MpiRanks() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &index_);
    MPI_Comm_size(MPI_COMM_WORLD, &count_);
    MPI_Comm_dup(MPI_COMM_WORLD, &leaving_);
    machine_ = shareMachine(index_);
  }

  int index() const override { return index_; }
  int count() const override { return count_; }
  int machine() const override { return machine_; }

  void merge_bytes(std::span<std::byte> bytes) override {
    inMessages(bytes, [this](std::byte* start, int size) {
      MPI_Iallreduce(MPI_IN_PLACE, start, size, MPI_BYTE, MPI_BOR, MPI_COMM_WORLD, &requests_.emplace_back());
      wait();
    });
  }

  void send(int to, int tag, std::span<const std::byte> bytes) override {
    inMessages(bytes, [&](const std::byte* start, int size) {
      MPI_Isend(start, size, MPI_BYTE, to, tag, MPI_COMM_WORLD, &requests_.emplace_back());
    });
  }

  void receive(int from, int tag, std::span<std::byte> bytes) override {
    inMessages(bytes, [&](std::byte* start, int size) {
      MPI_Irecv(start, size, MPI_BYTE, from, tag, MPI_COMM_WORLD, &requests_.emplace_back());
    });
  }

  void wait() override {
    waitPolitely(requests_, [](double /*seconds*/) { throwIfInterrupted(); });
  }

  void leave(int status, const char* message) {
    const auto abort = [&] {
      std::fprintf(stderr, "rank %d: %s\n", index_, message);
      MPI_Abort(MPI_COMM_WORLD, status);
    };
    if (!requests_.empty()) {
      abort();  // the pending requests' memory is gone
    }
    constexpr double patienceSeconds = 3;
    int firstToFail = status == 0 ? count_ : index_;
    MPI_Iallreduce(MPI_IN_PLACE, &firstToFail, 1, MPI_INT, MPI_MIN, leaving_, &requests_.emplace_back());
    waitPolitely(requests_, [&](double seconds) {
      if (status != 0 && seconds > patienceSeconds) {
        abort();
      }
    });
    if (firstToFail == index_) {
      std::fprintf(stderr, "%s\n", message);
    }
    std::fflush(stdout);
    MPI_Finalize();
  }

 private:
  int index_ = 0;
  int count_ = 1;
  int machine_ = 0;
  /// A separate communicator for shutdown, since a rank may fail while the others are in any call.
  MPI_Comm leaving_ = MPI_COMM_NULL;
  std::vector<MPI_Request> requests_;
};

std::unique_ptr<MpiRanks> started;

}  // namespace

Ranks& launchedRanks() {
  const int announced = std::max(qEnvironmentVariableIntValue("OMPI_COMM_WORLD_SIZE"),
                                 qEnvironmentVariableIntValue("PMI_SIZE"));
  if (!started && (announced > 1 || (announced == 0 && qEnvironmentVariableIsSet("PMIX_RANK")))) {
    started = std::make_unique<MpiRanks>();
    if (started->count() < announced) {
      throw RunError("This launcher belongs to another MPI than the one that Warpglass was built with.");
    }
    if (!started->is_first()) {
      silenceTerminal();
    }
  }
  return started ? *started : Ranks::alone();
}

Ranks* ranksForJob(bool divides) {
  Ranks& ranks = launchedRanks();
  if (divides || ranks.count() == 1) {
    return &ranks;
  }
  if (!ranks.is_first()) {
    return nullptr;
  }
  printWarning(
      fmt::format("this job does not divide among {} ranks, so the first does it alone", ranks.count()));
  return &Ranks::alone();
}

void leaveRanks(int status, const char* message) {
  if (started) {
    started->leave(status, message);
  } else if (status != 0) {
    std::fprintf(stderr, "%s\n", message);
  }
}

}  // namespace warpglass
