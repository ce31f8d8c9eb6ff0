#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <type_traits>
#include <vector>

namespace warpglass {

struct Image;

/// The processes that share a job, like an MPI communicator. This base class is a single process, and the
/// program derives one for MPI. All ranks must make the same collective calls in the same order.
class Ranks {
 public:
  virtual ~Ranks() = default;

  static Ranks& alone();

  virtual int index() const { return 0; }
  virtual int count() const { return 1; }
  bool is_first() const { return index() == 0; }

  /// An identifier that is equal on ranks that share a machine.
  virtual int machine() const { return index(); }

  /// An all-reduce with bitwise OR. If one rank has a value and the others zeros, all get it, whatever its
  /// type.
  virtual void merge_bytes(std::span<std::byte> /*bytes*/) {}

  /// Non-blocking messages. The memory must be left alone until `wait` returns.
  virtual void send(int /*to*/, int /*tag*/, std::span<const std::byte> /*bytes*/) {}
  virtual void receive(int /*from*/, int /*tag*/, std::span<std::byte> /*bytes*/) {}
  virtual void wait() {}

  template <class T>
  void merge(std::vector<T>& values) {
    static_assert(std::is_trivially_copyable_v<T>);
    merge_bytes(std::as_writable_bytes(std::span(values)));
  }

  /// Each rank's value, in rank order.
  template <class T>
  std::vector<T> all_gather(const T& mine) {
    return placed(std::vector{mine}, index(), count());
  }

  /// The concatenation of all ranks' lists, in rank order.
  template <class T>
  std::vector<T> joined(const std::vector<T>& mine) {
    const std::vector<std::size_t> sizes = all_gather(mine.size());
    std::size_t before = 0;
    std::size_t all = 0;
    for (int rank = 0; rank < count(); ++rank) {
      before += rank < index() ? sizes[rank] : 0;
      all += sizes[rank];
    }
    return placed(mine, before, all);
  }

  bool any(bool mine);
  void barrier() { any(false); }

 private:
  template <class T>
  std::vector<T> placed(const std::vector<T>& mine, std::size_t before, std::size_t all) {
    std::vector<T> values(all);
    const auto bytes = std::as_writable_bytes(std::span(values));
    const auto own = std::as_bytes(std::span(mine));
    std::fill(bytes.begin(), bytes.end(), std::byte{});
    std::copy(own.begin(), own.end(), bytes.subspan(before * sizeof(T)).begin());
    merge(values);
    return values;
  }
};

/// The ranks take turns to `make` pictures, `batch` at a time. The first rank receives them all, in order.
void render_round_robin(Ranks& ranks, int pictures, int batch, const std::function<Image(int)>& make,
                        const std::function<void(int, const Image&)>& take);

}  // namespace warpglass
