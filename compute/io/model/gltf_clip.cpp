#include "compute/io/model/gltf_clip.hpp"

#include <fmt/format.h>

#include <Eigen/Geometry>

#include "compute/core/text.hpp"
#include "compute/io/model/gltf_accessor.hpp"

namespace warpglass {
namespace {

using Json = nlohmann::json;

const Json* chosen_animation(const GltfDocument& document, const std::string& choice) {
  const Json& all = GltfDocument::member(document.root(), "animations");
  if (choice.empty() || choice == "none") {
    return choice.empty() && !all.empty() ? &all.at(0) : nullptr;
  }
  std::vector<std::string> names{"none"};
  for (const bool by_name : {true, false}) {
    for (std::size_t i = 0; i < all.size(); ++i) {
      const std::string name = by_name ? all.at(i).value("name", "") : std::to_string(i);
      if (name == choice) {
        return &all.at(i);
      }
      if (!name.empty()) {
        names.push_back(name);
      }
    }
  }
  document.fail(fmt::format("it has no animation {}. {}", in_quotes(choice), suggestion(choice, names)));
}

}  // namespace

GltfClip::GltfClip(const GltfDocument& document, const std::vector<GltfNode>& nodes,
                   const std::string& choice) {
  static const std::map<std::string, std::vector<double> GltfNode::*> properties{
      {"translation", &GltfNode::translation},
      {"rotation", &GltfNode::rotation},
      {"scale", &GltfNode::scale},
      {"weights", &GltfNode::weights}};
  const Json* animation = chosen_animation(document, choice);
  if (animation == nullptr) {
    return;
  }
  for (const Json& channel : animation->at("channels")) {
    const Json& target = channel.at("target");
    const auto property = properties.find(target.at("path").get<std::string>());
    const auto node = std::ranges::find(nodes, target.value("node", SIZE_MAX), &GltfNode::index);
    if (property != properties.end() && node != nodes.end()) {
      add_channel(document, animation->at("samplers").at(channel.at("sampler").get<std::size_t>()),
                  {static_cast<std::size_t>(node - nodes.begin()), property->second});
    }
  }
}

void GltfClip::add_channel(const GltfDocument& document, const Json& sampler, Channel channel) {
  const std::string interpolation = sampler.value("interpolation", "LINEAR");
  channel.interpolation = interpolation == "STEP"          ? Interpolation::step
                          : interpolation == "CUBICSPLINE" ? Interpolation::cubic_spline
                                                           : Interpolation::linear;
  const bool is_weights = channel.property == &GltfNode::weights;
  const std::size_t width = is_weights ? 1 : (channel.property == &GltfNode::rotation ? 4 : 3);
  channel.times = read_accessor(document, sampler.at("input"), 1);
  channel.values = read_scaled_accessor(document, sampler.at("output"), width);

  const std::size_t items =
      channel.times.size() * (channel.interpolation == Interpolation::cubic_spline ? 3 : 1);
  if (items == 0 ||
      (is_weights ? channel.values.size() % items != 0 : channel.values.size() != items * width)) {
    document.fail(fmt::format("accessor {} does not hold one value for each of its animation's times",
                              sampler.at("output").dump()));
  }
  if (!std::ranges::all_of(channel.times, [](double time) { return std::isfinite(time); }) ||
      !std::ranges::is_sorted(channel.times)) {
    document.fail(fmt::format("the times in accessor {} do not rise", sampler.at("input").dump()));
  }
  duration_ = std::max(duration_, channel.times.back());
  channels_.push_back(std::move(channel));
}

std::vector<double> GltfClip::Channel::at(double time) const {
  const bool is_spline = interpolation == Interpolation::cubic_spline;
  const std::size_t parts = is_spline ? 3 : 1;
  const auto width = static_cast<Eigen::Index>(values.size() / (times.size() * parts));
  const auto item = [&](std::size_t keyframe, std::size_t part) {
    return Eigen::Map<const Eigen::VectorXd>(values.data() + (keyframe * parts + part) * width, width);
  };
  const std::size_t after = std::ranges::upper_bound(times, time) - times.begin();
  const std::size_t before = std::max<std::size_t>(after, 1) - 1;

  Eigen::VectorXd value = item(before, parts / 2);
  if (after > 0 && after < times.size() && interpolation != Interpolation::step) {
    const double span = times[after] - times[before];
    const double t = (time - times[before]) / span;
    if (is_spline) {
      value += t * t * (3 - 2 * t) * (item(after, 1) - value) +
               span * t * (t - 1) * ((t - 1) * item(before, 2) + t * item(after, 0));
    } else if (property == &GltfNode::rotation) {
      value = Eigen::Quaterniond(item(before, 0).data())
                  .slerp(t, Eigen::Quaterniond(item(after, 0).data()))
                  .coeffs();
    } else {
      value += t * (item(after, 0) - value);
    }
  }
  return {value.begin(), value.end()};
}

void GltfClip::pose(double time, std::vector<GltfNode>& nodes) const {
  for (const Channel& channel : channels_) {
    nodes[channel.node].*channel.property = channel.at(time);
  }
}

}  // namespace warpglass
