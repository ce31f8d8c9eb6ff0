#pragma once

#include "compute/io/model/gltf_nodes.hpp"

namespace warpglass {

/// One of a glTF file's animations: keyframes for its nodes' properties.
class GltfClip {
 public:
  /// `choice` is a name, a number from 0, or "none". If it is empty, the file's first is taken, if it has
  /// any.
  GltfClip(const GltfDocument& document, const std::vector<GltfNode>& nodes, const std::string& choice);

  double duration() const { return duration_; }

  /// Sets the animated properties of the nodes that it was made with.
  void pose(double time, std::vector<GltfNode>& nodes) const;

 private:
  enum class Interpolation : std::uint8_t { step, linear, cubic_spline };

  struct Channel {
    std::size_t node = 0;
    std::vector<double> GltfNode::* property = nullptr;
    Interpolation interpolation = Interpolation::linear;
    std::vector<double> times;
    std::vector<double> values;  ///< For a spline, each keyframe's in-tangent, value and out-tangent.

    std::vector<double> at(double time) const;
  };

  void add_channel(const GltfDocument& document, const nlohmann::json& sampler, Channel channel);

  std::vector<Channel> channels_;
  double duration_ = 0;
};

}  // namespace warpglass
