#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "compute/core/device/queue.hpp"

namespace warpglass {

/// An array in a queue's memory, zeroed at first. The queue must outlive it.
template <class T>
class Buffer {
 public:
  Buffer() = default;

  Buffer(Queue& queue, std::size_t size)
      : queue_(&queue), data_(static_cast<T*>(queue.allocate(size * sizeof(T)))), size_(size) {}

  Buffer(Queue& queue, const std::vector<T>& values) : Buffer(queue, values.size()) { upload(values); }

  Buffer(Buffer&& other) noexcept { swap(other); }

  Buffer& operator=(Buffer&& other) noexcept {
    swap(other);
    return *this;
  }

  ~Buffer() {
    if (queue_ != nullptr) {
      queue_->release(data_, size_ * sizeof(T));
    }
  }

  T* data() const { return data_; }
  std::size_t size() const { return size_; }
  int count() const { return static_cast<int>(size_); }

  void zero() {
    if (size_ > 0) {
      queue_->zero(data_, size_ * sizeof(T));
    }
  }

  /// Fills the start of the buffer.
  void upload(const std::vector<T>& values) {
    if (!values.empty()) {
      queue_->upload(data_, values.data(), values.size() * sizeof(T));
    }
  }

  /// Replaces the contents. It keeps its memory if that is of the right size.
  void assign(Queue& queue, const std::vector<T>& values) {
    resize(queue, values.size());
    upload(values);
  }

  /// The contents are unspecified afterwards.
  void resize(Queue& queue, std::size_t size) {
    if (size != size_ || queue_ != &queue) {
      *this = Buffer(queue, size);
    }
  }

  std::vector<T> download() const { return download(0, size_); }

  std::vector<T> download(std::size_t first, std::size_t count) const {
    std::vector<T> values(count);
    if (count > 0) {
      queue_->download(values.data(), data_ + first, count * sizeof(T));
    }
    return values;
  }

  T at(std::size_t index) const { return download(index, 1).front(); }

  /// A bitwise-OR all-reduce: each value must be on one rank, with zeros on the others.
  void merge() { merge(size_); }

  void merge(std::size_t count) {
    if (queue_ != nullptr && queue_->ranks().count() > 1) {
      std::vector<T> values = download(0, count);
      queue_->ranks().merge(values);
      upload(values);
    }
  }

 private:
  void swap(Buffer& other) noexcept {
    std::swap(queue_, other.queue_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
  }

  Queue* queue_ = nullptr;
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace warpglass
