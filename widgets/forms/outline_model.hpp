#pragma once

#include <QAbstractItemModel>

#include "compute/core/scene/scene.hpp"

namespace warpglass {

/// The outline's item for a scene's title and description.
inline constexpr const char* sceneItem = "scene";

/// The choice that tells a list's items apart, such as an object's shape. Null if it has none.
const Parameter* kindParameter(const Section& list);

/// A choice for a menu: "plane_wave" gives "Plane wave".
QString choiceLabel(const std::string& choice);

/// A scene as a tree: its tables and its lists, with their items. An item with no name is called by its kind,
/// and counted from 1 among those of that kind. Items have paths such as "grid", "object" and "object.2".
class OutlineModel : public QAbstractItemModel {
  Q_OBJECT

 public:
  using QAbstractItemModel::QAbstractItemModel;

  void display(const Scene& scene, const std::vector<Diagnostic>& diagnostics);

  std::string itemAt(const QModelIndex& index) const;
  /// Invalid if there is no such item.
  QModelIndex indexOf(const std::string& item) const;

  QModelIndex index(int row, int column, const QModelIndex& parent) const override;
  QModelIndex parent(const QModelIndex& index) const override;
  int rowCount(const QModelIndex& parent) const override;
  int columnCount(const QModelIndex& /*parent*/) const override { return 2; }
  QVariant data(const QModelIndex& index, int role) const override;

 private:
  struct Node {
    std::string key;
    QString label;
    QString detail;
    bool isHidden = false;
    bool isAtFault = false;
    std::vector<Node> children;
  };

  static std::vector<Node> nodesOf(const Scene& scene);
  const Node& nodeAt(const QModelIndex& index) const;

  std::vector<Node> nodes_;
};

}  // namespace warpglass
