#pragma once

#include <QMainWindow>

namespace warpglass {

/// The main window's docks, and their layout.
class Docks {
 public:
  struct Contents {
    QWidget* examples;
    QWidget* runs;
    QWidget* parameters;
    QWidget* timings;
    QWidget* roofline;
    QWidget* keyFigures;
    QWidget* results;
    QWidget* findings;
  };

  Docks(QMainWindow& window, const Contents& contents);

  /// Puts every dock where it starts, at sizes that suit the window as it is now.
  void reset();

  /// Restores the window's size and its docks from the user's settings.
  void restore();
  /// `layout` is what QMainWindow::saveState gave while the docks were on show.
  void save(const QByteArray& layout) const;

  /// Brings a dock to the front of its tabs, unless the user has closed it.
  void raise(const char* name) const;

 private:
  QDockWidget* dock(const char* name) const;

  QMainWindow& window_;
};

}  // namespace warpglass
