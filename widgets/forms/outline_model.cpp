#include "widgets/forms/outline_model.hpp"

#include <QApplication>
#include <QFont>
#include <QPalette>
#include <algorithm>

#include "compute/core/scene/variables.hpp"
#include "compute/core/simulation.hpp"
#include "compute/core/text.hpp"

namespace warpglass {
namespace {

QString textAt(const Entry& entry, const std::string& key) {
  const auto* text =
      entry.section().find(key) != nullptr ? std::get_if<std::string>(&entry.value(key)) : nullptr;
  return text != nullptr ? QString::fromStdString(*text) : QString();
}

}  // namespace

const Parameter* kindParameter(const Section& list) {
  const Parameter* shape = list.find("shape");
  const Parameter* kind = shape != nullptr ? shape : list.find("kind");
  return kind != nullptr && kind->type == Type::choice ? kind : nullptr;
}

QString choiceLabel(const std::string& choice) {
  const QString words = QString::fromStdString(choice).replace('_', ' ');
  const bool isAcronym = QStringList{"sar", "sdf", "pbr"}.contains(words);
  return isAcronym ? words.toUpper() : words.left(1).toUpper() + words.mid(1);
}

std::vector<OutlineModel::Node> OutlineModel::nodesOf(const Scene& scene) {
  const auto countText = [](std::size_t count) { return count > 0 ? QString::number(count) : QString(); };
  std::vector<Node> nodes{{sceneItem, tr("Scene"), QString::fromStdString(scene.title)}};
  if (takes_variables(scene)) {
    nodes.push_back({variables_key, tr("Variables"), countText(scene.variables().all().size())});
  }
  for (const Section& section : scene.type().sections) {
    Node& node = nodes.emplace_back(Node{section.key, QString::fromStdString(section.label)});
    const Parameter* kind = kindParameter(section);
    std::map<QString, int> counts;
    for (const Entry& item : section.is_list() ? scene.entries(section.key) : std::vector<Entry>()) {
      const QString noun = choiceLabel(kind != nullptr ? textAt(item, kind->key).toStdString() : section.key);
      const QString numbered = noun + " " + QString::number(++counts[noun]);
      const QString name = textAt(item, "name");
      QStringList details{name.isEmpty() || kind == nullptr ? "" : noun.toLower(), textAt(item, "material")};
      details.removeAll({});
      node.children.push_back({{},
                               name.isEmpty() ? numbered : name,
                               details.join(", "),
                               item.given("hidden") && item.value("hidden") == Value(true)});
    }
    node.detail = countText(node.children.size());
  }
  return nodes;
}

void OutlineModel::display(const Scene& scene, const std::vector<Diagnostic>& diagnostics) {
  std::vector<Node> nodes = nodesOf(scene);
  for (const Diagnostic& diagnostic : diagnostics) {
    const QStringList parts = QString::fromStdString(diagnostic.key).split('.');
    if (const auto node = std::ranges::find(nodes, parts.front().toStdString(), &Node::key);
        node != nodes.end()) {
      const std::size_t index = parts.value(1).toUInt();
      (index < node->children.size() ? node->children[index] : *node).isAtFault = true;
    }
  }

  const bool hasSameRows = std::ranges::equal(nodes, nodes_, [](const Node& a, const Node& b) {
    return a.key == b.key && a.children.size() == b.children.size();
  });
  if (hasSameRows) {
    nodes_ = std::move(nodes);
    emit dataChanged(index(0, 0, {}), index(rowCount({}) - 1, 1, {}));  // a range repaints the whole view
  } else {
    beginResetModel();
    nodes_ = std::move(nodes);
    endResetModel();
  }
}

// An index's id is 0 at the top level, and otherwise one more than its parent's row.

QModelIndex OutlineModel::index(int row, int column, const QModelIndex& parent) const {
  return hasIndex(row, column, parent) ? createIndex(row, column, static_cast<quintptr>(parent.row()) + 1)
                                       : QModelIndex();
}

QModelIndex OutlineModel::parent(const QModelIndex& index) const {
  return index.internalId() == 0 ? QModelIndex()
                                 : createIndex(static_cast<int>(index.internalId()) - 1, 0, quintptr{0});
}

const OutlineModel::Node& OutlineModel::nodeAt(const QModelIndex& index) const {
  return index.internalId() == 0 ? nodes_.at(index.row())
                                 : nodes_.at(index.internalId() - 1).children.at(index.row());
}

int OutlineModel::rowCount(const QModelIndex& parent) const {
  return parent.column() > 0 ? 0
                             : static_cast<int>((parent.isValid() ? nodeAt(parent).children : nodes_).size());
}

std::string OutlineModel::itemAt(const QModelIndex& index) const {
  if (!index.isValid()) {
    return {};
  }
  return index.internalId() == 0 ? nodeAt(index).key
                                 : nodeAt(parent(index)).key + "." + std::to_string(index.row());
}

QModelIndex OutlineModel::indexOf(const std::string& item) const {
  const QStringList parts = QString::fromStdString(item).split('.');
  const auto node = std::ranges::find(nodes_, parts.front().toStdString(), &Node::key);
  const QModelIndex top = index(static_cast<int>(node - nodes_.begin()), 0, {});
  return parts.size() == 1 || !top.isValid() ? top : index(parts[1].toInt(), 0, top);
}

QVariant OutlineModel::data(const QModelIndex& index, int role) const {
  const Node& node = nodeAt(index);
  if (role == Qt::DisplayRole) {
    return index.column() == 0 ? node.label : (node.isHidden ? tr("hidden") : node.detail);
  }
  if (role == Qt::ForegroundRole && node.isAtFault) {
    return QColor(232, 84, 74);
  }
  if (role == Qt::ForegroundRole && (index.column() > 0 || node.isHidden)) {
    return QApplication::palette().color(QPalette::PlaceholderText);
  }
  return {};
}

}  // namespace warpglass
