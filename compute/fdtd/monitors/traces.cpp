#include "compute/fdtd/monitors/traces.hpp"

#include "compute/core/device/launch.hpp"

namespace warpglass::fdtd {
namespace {

constexpr std::size_t max_bytes_in_slice = 24'000;
constexpr std::size_t min_steps_in_slice = 32;
constexpr std::size_t max_steps_in_slice = 512;

class TapList {
 public:
  TapList(const FieldModel& whole, const FieldModel& stepped, TaggedCellList& cells)
      : whole_(whole), stepped_(stepped), cells_(cells) {}

  void add_probe(Vec3 place) {
    for (int component = 0; component < field_components; ++component) {
      add(component, place, 1);
      end_channel();
    }
  }

  /// Adds a receiver's channels, in V/m, A/m and A. A current is the loop integral of H around its edge.
  void add_receiver(Vec3i node, const std::vector<int>& outputs) {
    for (int axis = 0; axis < 3; ++axis) {
      const int cells = whole_.grid.cells[axis];
      node[axis] = clamped(node[axis], 0, cells) % (whole_.folding.magnetic_high[axis] ? cells + 1 : cells);
    }
    const auto add_h = [&](int axis, Vec3i at, double size) {
      add(3 + axis, at.as<float>() + stagger(3 + axis), static_cast<float>(size / vacuum_impedance));
    };
    for (const int output : outputs) {
      const int b = next_axis(output % 3);
      const int c = last_axis(output % 3);
      if (output < 3) {
        add(output, node.as<float>() + stagger(output), 1);
      } else if (output < field_components) {
        add_h(output - 3, node, 1);
      } else {
        const Vec3d spans = whole_.lines.spans(output % 3, node);
        add_h(c, node, spans[c]);
        add_h(c, whole_.grid.neighbor(node, b, -1), -spans[c]);
        add_h(b, node, -spans[b]);
        add_h(b, whole_.grid.neighbor(node, c, -1), spans[b]);
      }
      end_channel();
    }
  }

  std::vector<Tap> taps;
  std::vector<int> firsts{0};

 private:
  void add(int component, Vec3 place, float weight) {
    const Folding::Image image = whole_.folding.image(component, place);
    for_each_corner(stepped_.grid, stepped_.lines.spacing(), component, image.place, [&](Corner corner) {
      corner.weight *= image.factor * weight;
      taps.push_back({cells_.slot(component, corner.node), component, corner});
    });
  }

  void end_channel() { firsts.push_back(static_cast<int>(taps.size())); }

  const FieldModel& whole_;
  const FieldModel& stepped_;
  TaggedCellList& cells_;
};

}  // namespace

Traces::Traces(const FieldModel& model, Queue& queue) : model_(model), queue_(queue) {
  for (const Monitor& monitor : model.monitors) {
    first_channels_[&monitor] = std::exchange(channels_, channels_ + channels_of(monitor));
  }
  const std::size_t fitting = max_bytes_in_slice / (sizeof(float) * std::max<std::size_t>(channels_, 1));
  capacity_ = static_cast<int>(clamped(fitting, min_steps_in_slice, max_steps_in_slice)) / 2 * 2;
  pending_ = Buffer<float>(queue, capacity_ * channels_);
}

std::size_t Traces::channels_of(const Monitor& monitor) {
  return monitor.kind == Monitor::Kind::probe ? field_components : monitor.outputs.size();
}

double Traces::max_tagged_cells(const FieldModel& model) {
  double tagged_cells = 0;
  for (const Monitor& monitor : model.monitors) {
    tagged_cells +=
        monitor.kind == Monitor::Kind::probe ? 27 : (monitor.kind == Monitor::Kind::receiver ? 4 : 0);
  }
  return tagged_cells;
}

void Traces::place(int trace, const FieldModel& stepped, TaggedCellList& cells) {
  TapList list(model_, stepped, cells);
  for (const Monitor& monitor : model_.monitors) {
    if (monitor.kind == Monitor::Kind::probe) {
      list.add_probe(model_.lines.to_cells(monitor.from).as<float>());
    } else if (monitor.kind == Monitor::Kind::receiver) {
      list.add_receiver(nearest_node(model_.lines.to_cells(monitor.from + (monitor.of_line ? 0 : trace) *
                                                                              model_.scan.receiver_step)),
                        monitor.outputs);
    }
  }
  taps_.assign(queue_, list.taps);
  first_taps_.assign(queue_, list.firsts);
}

void Traces::gather(FieldStorage& storage, int steps) {
  const auto channels = static_cast<int>(channels_);
  if (channels > 0) {
    storage.merge_samples(steps);
  }
  launch(queue_, sampling("monitors", 1.0 * channels * steps), {channels, steps},
         GatherChannels{storage.fields().incident, taps_.data(), first_taps_.data(), channels, steps,
                        storage.samples(), storage.solver().tagged_cells.row(),
                        pending_.data() + pending_rows_ * channels_});
  pending_rows_ += steps;
}

void Traces::flush() {
  const std::vector<float> fresh = pending_.download(0, std::exchange(pending_rows_, 0) * channels_);
  samples_.insert(samples_.end(), fresh.begin(), fresh.end());
}

void Traces::rewind() {
  pending_rows_ = 0;
  samples_.clear();
}

/// The samples move: the solver that ran the pass is left with none.
void Traces::serialize_pass(StateArchive& archive) {
  std::vector<float> moved = archive.loading() ? std::vector<float>() : std::exchange(samples_, {});
  archive.list(moved);
  if (archive.loading()) {
    samples_.insert(samples_.end(), moved.begin(), moved.end());
  }
}

void Traces::drop_incident_channels() {
  std::vector<bool> is_kept;
  for (const Monitor& monitor : model_.monitors) {
    is_kept.insert(is_kept.end(), channels_of(monitor), true);
    is_kept.insert(is_kept.end(), monitor.kind == Monitor::Kind::probe ? 3 : 0, false);
  }
  std::size_t kept = 0;
  for (std::size_t i = 0; i < samples_.size(); ++i) {
    if (is_kept[i % is_kept.size()]) {
      samples_[kept++] = samples_[i];
    }
  }
  samples_.resize(kept);
}

std::vector<double> Traces::channel(const Monitor& monitor, int index) const {
  std::vector<double> values;
  values.reserve(samples_.size() / channels_);
  for (std::size_t i = first_channels_.at(&monitor) + index; i < samples_.size(); i += channels_) {
    values.push_back(samples_[i]);
  }
  return values;
}

}  // namespace warpglass::fdtd
