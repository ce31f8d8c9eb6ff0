#pragma once

#include <QSlider>

namespace warpglass {

class Worker;

/// A slider that replays the run, for a simulation that keeps its frames. It is hidden for any other.
class ScrubBar : public QSlider {
 public:
  ScrubBar(Worker& worker);
};

}  // namespace warpglass
