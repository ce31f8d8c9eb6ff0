#pragma once

#include "compute/cloth/view/display.hpp"
#include "compute/io/mesh/animation.hpp"

namespace warpglass::cloth {

/// Maps the solver's nodes back to the bodies' vertices, in their files' order, for results and exports.
class Outputs {
 public:
  /// The arguments must outlive this object and what it returns.
  Outputs(const MeshLayout& layout, Display& display, Recording& recording, Queue& queue);

  /// The first of the vertices that a node stands for.
  int vertex_of(int node) const;

  void add_datasets(Pose pose, Results& results) const;

  /// The nodes as the solver orders them, and the node of each vertex.
  std::vector<ArrayView> arrays(Pose pose);

  /// `format` is obj, pc2 or pvd. The colliders get files of their own.
  std::vector<StreamedResult> animation(const std::string& format, const std::string& stem,
                                        double step) const;

 private:
  /// Reorders values from nodes to vertices. A vertex that no element uses gets `T{}`.
  template <class T>
  std::vector<T> by_vertex(const std::vector<T>& by_node) const;
  template <class T>
  std::vector<T> fetched(const T* by_node) const;

  /// Reorders positions from nodes to vertices. A vertex that no element uses stays where its file put it.
  std::vector<Vec3d> places(const std::vector<Vec3d>& by_node) const;
  std::vector<float> measured(Pose pose, Coloring quantity) const;
  Animation elements() const;
  std::shared_ptr<const Animation> collider_animation(const std::vector<double>& times) const;

  const MeshLayout& layout_;
  Display& display_;
  Recording& recording_;
  Queue& queue_;
  std::vector<int> node_of_;
  Buffer<int> lent_node_of_;
};

}  // namespace warpglass::cloth
