#pragma once

#include "compute/core/buffer.hpp"
#include "compute/fdtd/model.hpp"
#include "compute/fdtd/solver.hpp"

namespace warpglass::fdtd {

/// Owns the arrays that a Solver points to.
class FieldStorage {
 public:
  FieldStorage(const Model& model, Queue& queue);

  Solver& solver() { return solver_; }
  void clear();

 private:
  void add_materials(const Model& model, Queue& queue);
  Layers add_layers(const Model& model, Queue& queue, int axis, double offset);

  Solver solver_;
  Buffer<MaterialIndex> materials_;
  Buffer<EdgeUpdate> updates_;
  std::vector<Buffer<float>> constants_;
  std::vector<Buffer<float>> state_;
};

}  // namespace warpglass::fdtd
