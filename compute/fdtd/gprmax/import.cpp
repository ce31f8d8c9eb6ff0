#include "compute/fdtd/gprmax/import.hpp"

#include "compute/fdtd/gprmax/importer.hpp"

namespace warpglass::fdtd {

Scene import_gprmax(const std::string& path) {
  return gprmax::Importer(path).run();
}

}  // namespace warpglass::fdtd
