#pragma once

#include <QObject>
#include <QTimer>
#include <deque>

#include "compute/core/scene.hpp"

namespace warpglass {

class Document;

/// The places where the view has rested, as in a web browser. Going back leaves the colours and the size
/// alone.
class PlaceHistory : public QObject {
  Q_OBJECT

 public:
  explicit PlaceHistory(Document& document, QObject* parent = nullptr);

  bool canGoBack() const { return current_ > 0 || hasMoved(); }
  bool canGoForward() const { return current_ + 1 < places_.size() && !hasMoved(); }
  void goBack();
  void goForward();

  /// Takes the place of another scene of the same simulation.
  void goTo(const Scene& place);

  /// Makes the view a place now, without waiting for it to rest.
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
