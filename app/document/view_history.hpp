#pragma once

#include <QObject>
#include <QTimer>
#include <deque>

#include "compute/core/scene/scene.hpp"

namespace warpglass {

class Document;

/// The history of views for Back and Forward, as in a web browser. Going back leaves the colours and the size
/// alone.
class ViewHistory : public QObject {
  Q_OBJECT

 public:
  explicit ViewHistory(Document& document, QObject* parent = nullptr);

  bool canGoBack() const { return current_ > 0 || hasMoved(); }
  bool canGoForward() const { return current_ + 1 < places_.size() && !hasMoved(); }
  void goBack();
  void goForward();

  /// Goes to the view of another scene of the same simulation.
  void goTo(const Scene& place);

  /// Records the current view now, without waiting for it to rest.
  void keepCurrent();

 signals:
  void changed();

 private:
  bool hasMoved() const;

  Document& document_;
  std::deque<Scene> places_;
  std::size_t current_ = 0;
  QTimer rest_;
};

}  // namespace warpglass
