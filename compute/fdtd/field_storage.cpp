#include "compute/fdtd/field_storage.hpp"

#include <algorithm>

#include "compute/fdtd/materials.hpp"

namespace warpglass::fdtd {

FieldStorage::FieldStorage(const Model& model, Queue& queue) {
  const Grid& grid = model.grid;
  Fields& fields = solver_.fields;
  fields.grid = grid;
  fields.courant = static_cast<float>(light_speed * grid.time_step / grid.cell);
  add_materials(model, queue);

  fields.component_stride = component_stride(grid);
  fields.values = state_.emplace_back(queue, field_components * fields.component_stride).data();

  for (int axis = 0; axis < 3; ++axis) {
    solver_.layers_of_e.at(axis) = add_layers(model, queue, axis, 0);
    solver_.layers_of_h.at(axis) = add_layers(model, queue, axis, 0.5);
  }
}

void FieldStorage::add_materials(const Model& model, Queue& queue) {
  const MaterialGrid sampled = sample_materials(model);
  std::vector<EdgeUpdate> updates;
  std::vector<float> permittivities;
  for (const Medium& medium : sampled.media) {
    updates.push_back(edge_update(medium, model.background, model.grid));
    permittivities.push_back(static_cast<float>(medium.permittivity));
  }
  materials_ = Buffer<MaterialIndex>(queue, sampled.indices);
  updates_ = Buffer<EdgeUpdate>(queue, updates);
  solver_.fields.materials = materials_.data();
  solver_.fields.updates = updates_.data();
  solver_.fields.permittivities = constants_.emplace_back(queue, permittivities).data();
}

Layers FieldStorage::add_layers(const Model& model, Queue& queue, int axis, double offset) {
  double lowest_frequency = model.sources.empty() ? 0 : model.sources.front().highest_frequency;
  for (const Source& source : model.sources) {
    lowest_frequency =
        std::min(lowest_frequency, std::max(source.lowest_frequency, 0.05 * source.highest_frequency));
  }
  const LayerProfile profile =
      layer_profile(model.grid, axis, offset, model.background.permittivity, lowest_frequency);

  Layers layers = layer_shape(model.grid, axis);
  layers.decay = constants_.emplace_back(queue, profile.decay).data();
  layers.weight = constants_.emplace_back(queue, profile.weight).data();
  layers.memory = state_.emplace_back(queue, 2 * layers.volume()).data();
  return layers;
}

void FieldStorage::clear() {
  for (Buffer<float>& buffer : state_) {
    buffer.zero();
  }
}

}  // namespace warpglass::fdtd
