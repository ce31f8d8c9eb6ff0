#pragma once

#include <hdf5.h>

#include <mutex>
#include <utility>

namespace warpglass {

class Hdf5Handle {
 public:
  explicit Hdf5Handle(hid_t id) : id_(id) {}
  Hdf5Handle(const Hdf5Handle&) = delete;
  Hdf5Handle& operator=(const Hdf5Handle&) = delete;
  ~Hdf5Handle() { close(); }

  operator hid_t() const { return id_; }

  /// Returns a negative value on failure, as when a file's last writes fail.
  int close() { return id_ < 0 ? 0 : H5Idec_ref(std::exchange(id_, H5I_INVALID_HID)); }

 private:
  hid_t id_;
};

/// Hold this lock around any use of HDF5, whose build need not be thread-safe.
inline std::unique_lock<std::mutex> use_hdf5() {
  static std::mutex mutex;
  std::unique_lock lock(mutex);
  // After a failed close, as on a full disk, the library's own exit handler would crash on that file.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  return lock;
}

}  // namespace warpglass
