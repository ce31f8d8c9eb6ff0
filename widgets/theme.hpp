#pragma once

#include <QColor>
#include <QIcon>
#include <QPalette>
#include <cstdint>

namespace warpglass {

enum class Theme : std::uint8_t { dark, light };

QPalette themePalette(Theme theme);

/// Restyles the whole application.
void applyTheme(Theme theme);

/// A plot's series colour. They are distinct on both themes, and with colour-vision deficiency.
QColor seriesColor(std::size_t index);

enum class Glyph : std::uint8_t {
  open,
  save,
  undo,
  redo,
  run,
  pause,
  step,
  reset,
  repeat,
  picture,
  add,
  remove,
  close,
  lab,
  timeline,
  blank,
  duplicate,
  eye,
  bin,
  move,
  turn,
  size,
  ruler,
  snap,
  cube,
  layers,
  label
};

/// An icon that is drawn in the current theme's text colour, at any scale.
QIcon glyphIcon(Glyph glyph);

}  // namespace warpglass
