#pragma once

#include <QObject>
#include <stdexcept>

namespace warpglass {

/// Runs an action, and reports any error through the owner's `failed` signal.
template <class Owner, class Action>
void guarded(Owner& owner, const Action& action) {
  try {
    action();
  } catch (const std::runtime_error& error) {
    emit owner.failed(error.what());
  }
}

}  // namespace warpglass
