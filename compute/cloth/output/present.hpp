#pragma once

#include <memory>

#include "compute/core/run/presentation.hpp"
#include "compute/core/scene/scene.hpp"

namespace warpglass::cloth {

/// A stored run's history, its largest strain and stress, and its last pose.
Presentation present(const Scene& scene, const std::shared_ptr<const StoredData>& data);

}  // namespace warpglass::cloth
