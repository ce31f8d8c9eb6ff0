#pragma once

#include <QMenu>
#include <memory>
#include <optional>

#include "app/document/view_history.hpp"
#include "compute/core/capabilities/navigation.hpp"
#include "compute/core/simulation.hpp"

class QProgressDialog;

namespace warpglass {

class Worker;

/// Back and forward, the simulation's own commands, and bookmarks, which are whole scenes kept in the
/// settings.
class GoMenu : public QMenu {
  Q_OBJECT

 public:
  GoMenu(Document& document, Worker& worker, QWidget* window);

  /// Sets the point that commands act on. With none, they use the picture's centre.
  void setCursorPoint(std::optional<PicturePoint> point) { cursor_ = point; }

 signals:
  void failed(const QString& message);

  /// Emitted for a bookmark of another simulation, which must replace the document.
  void sceneChosen(const warpglass::Scene& scene);

 private:
  void listCommands();
  void perform(const SceneCommand& command);
  void finishCommand(bool completed, const QString& error);

  void askToBookmark();
  void listBookmarks();
  void openBookmark(const QString& name);

  Document& document_;
  Worker& worker_;
  ViewHistory places_;
  std::optional<PicturePoint> cursor_;

  const SimulationType* listedType_ = nullptr;
  QList<QAction*> commands_;
  QAction* afterCommands_ = nullptr;
  QProgressDialog* progress_ = nullptr;
  std::shared_ptr<Scene> outcome_;

  QMenu* bookmarks_ = nullptr;
  QMenu* removals_ = nullptr;
};

}  // namespace warpglass
