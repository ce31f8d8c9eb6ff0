#pragma once

#include <QSplitter>

#include "compute/lab/profile/profile.hpp"

class QLabel;
class QTextBrowser;

namespace warpglass {

class CodeEditor;
class RooflinePlot;

/// A profile's findings, the source that they name, and its roofline, side by side.
class ProfilePanes : public QSplitter {
  Q_OBJECT

 public:
  explicit ProfilePanes(QWidget* parent = nullptr);

  /// Both must outlive their display. `baseline` may be null.
  void display(const lab::profiler::Profile& profile, const lab::profiler::Profile* baseline);

  /// Shows a line, from the excerpts that the profile holds. It opens no file.
  void showLine(const SourceLocation& place);

 private:
  QString linkTo(const SourceLocation& place);
  QString findingHtml(const lab::Finding& finding);

  const lab::profiler::Profile* profile_ = nullptr;
  QTextBrowser* findings_;
  QLabel* fileName_;
  CodeEditor* source_;
  RooflinePlot* roofline_;
  std::vector<SourceLocation> links_;
};

}  // namespace warpglass
