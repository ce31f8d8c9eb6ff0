#pragma once

#include <QFrame>

class QLabel;

namespace warpglass {

/// A message above the viewport that the user can dismiss. It hides while it has nothing to say.
class Banner : public QFrame {
 public:
  enum class Severity : bool { warning, error };

  explicit Banner(Severity severity, QWidget* parent = nullptr);

  /// A message that the user dismissed stays hidden until another takes its place.
  void setMessage(const QString& message);
  QString message() const { return message_; }

 private:
  QLabel* label_;
  QString message_;
};

}  // namespace warpglass
