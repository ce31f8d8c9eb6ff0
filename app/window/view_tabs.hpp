#pragma once

#include <QWidget>
#include <array>

class QStackedWidget;
class QTabBar;

namespace warpglass {

class ElidedLabel;
class GeometryEditor;
class StoredPage;
class Viewport;
class Scene;

/// The window's middle: the geometry, the running simulation's picture or a stored run's fields, with a
/// caption below it.
class ViewTabs : public QWidget {
  Q_OBJECT

 public:
  enum class Page : std::uint8_t { geometry, picture, results };

  ViewTabs(GeometryEditor* geometry, Viewport* viewport, StoredPage* stored);

  Page page() const;
  /// Does nothing if the page has nothing to show.
  void showPage(Page page);
  QString caption() const;

  void focusPage();

  /// Offers the pages that a new scene has, and shows the one that suits it.
  void showScene(const Scene& scene, bool isEditing);
  void setHasResults(bool hasResults);
  /// Editing takes the picture away. When it ends, the picture comes back unless the run can be seen in
  /// space.
  void setEditing(bool isEditing, bool runIsSpatial);

 private:
  void setAvailable(Page page, bool available);
  void follow();

  GeometryEditor* geometry_;
  QTabBar* tabs_;
  QStackedWidget* pages_;
  ElidedLabel* caption_;
  std::array<QString, 3> captions_;
  bool isEditing_ = false;
  bool leftPicture_ = false;  ///< Whether editing, and not the user, took the picture away.
};

}  // namespace warpglass
