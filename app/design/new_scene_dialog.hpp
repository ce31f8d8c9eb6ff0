#pragma once

#include <QDialog>

#include "compute/core/scene/scene.hpp"

namespace warpglass {

/// Offers the templates of every simulation.
class NewSceneDialog : public QDialog {
  Q_OBJECT

 public:
  explicit NewSceneDialog(QWidget* parent);

  const Scene& chosen() const { return templates_.at(chosen_); }

 private:
  std::vector<Scene> templates_;
  std::size_t chosen_ = 0;
};

}  // namespace warpglass
