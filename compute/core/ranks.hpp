#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <type_traits>
#include <vector>

namespace warpglass {

struct Image;

/// The processes that share a job. This class is one process alone; the program has another for MPI.
/// All ranks must make the same calls in the same order, except for messages.
class Ranks {
 public:
  virtual ~Ranks() = default;

  static Ranks& alone();

  virtual int index() const { return 0; }
  virtual int count() const { return 1; }
  bool is_first() const { return index() == 0; }

  /// A number that the ranks of one machine share.
  virtual int machine() const { return index(); }

  /// Leaves the bitwise OR of all ranks' bytes with each. Where one has a value and the others have zeros,
  /// all get that value, whatever its type.
  virtual void merge_bytes(std::span<std::byte> /*bytes*/) {}

  /// These only begin. The memory must be left alone until `wait` returns.
  virtual void send(int /*to*/, int /*tag*/, std::span<const std::byte> /*bytes*/) {}
  virtual void receive(int /*from*/, int /*tag*/, std::span<std::byte> /*bytes*/) {}
  virtual void wait() {}

  template <class T>
  void merge(std::vector<T>& values) {
    static_assert(std::is_trivially_copyable_v<T>);
    merge_bytes(std::as_writable_bytes(std::span(values)));
  }

  /// In the ranks' order.
  template <class T>
  std::vector<T> from_each(const T& mine) {
    return placed(std::vector{mine}, index(), count());
  }

  /// Each rank's list, one after another.
  template <class T>
  std::vector<T> joined(const std::vector<T>& mine) {
    const std::vector<std::size_t> sizes = from_each(mine.size());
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

/// Has the ranks take turns to `make` pictures, `batch` in a row each. The first rank gets them all, in
/// order.
void deal_pictures(Ranks& ranks, int pictures, int batch, const std::function<Image(int)>& make,
                   const std::function<void(int, const Image&)>& take);

}  // namespace warpglass
