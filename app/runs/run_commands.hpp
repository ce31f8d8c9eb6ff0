#pragma once

#include <QObject>

#include "app/runs/run_library.hpp"

namespace warpglass {

class Document;
class FileMenu;
class RunList;
class Worker;

/// What the window does with stored runs: it keeps the worker's, opens others, and goes back to their scenes.
class RunCommands : public QObject {
  Q_OBJECT

 public:
  RunCommands(RunLibrary& library, RunList& list, Document& document, Worker& worker, FileMenu& files,
              QObject* parent);

  /// Shows a results folder or a data.h5, and computes nothing. Its scene becomes the document if it can run
  /// here.
  void openResults(const QString& path);
  void openMeasurement(const QString& path);

 signals:
  void failed(const QString& message);
  /// A measurement has been added to the list.
  void measurementOpened(const warpglass::Measurement& measurement);

 private:
  void goToScene(const std::string& path);
  void resume(const std::string& path);

  RunLibrary& library_;
  RunList& list_;
  Document& document_;
  Worker& worker_;
  FileMenu& files_;
};

}  // namespace warpglass
