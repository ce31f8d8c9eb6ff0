#include "widgets/theme.hpp"

#include <QApplication>
#include <QIconEngine>
#include <QPainter>
#include <QSvgRenderer>
#include <array>

#include "compute/core/graphics/color.hpp"

namespace warpglass {
namespace {

struct Colors {
  const char* window;
  const char* base;
  const char* button;
  const char* border;
  const char* text;
  const char* muted;
  const char* accent;
  const char* error;
  const char* errorFill;
  const char* warningFill;
};

Colors colorsOf(Theme theme) {
  if (theme == Theme::dark) {
    return {"#20242c", "#171a20", "#2c313b", "#3a404c", "#e2e6ee",
            "#98a1b2", "#3b7ddd", "#ff8f87", "#4d2427", "#473a1a"};
  }
  return {"#f2f3f6", "#ffffff", "#fafbfc", "#c9ced8", "#1b1f27",
          "#5d6675", "#2468cf", "#b8231a", "#fde3e1", "#fcf0cd"};
}

constexpr auto styleSheet = R"(
  QToolBar { border: none; border-bottom: 1px solid @border; padding: 3px; spacing: 2px; background: @window; }
  QMainWindow::separator { background: @border; width: 1px; height: 1px; }
  QDockWidget::title { background: @button; padding: 4px 8px; }
  QStatusBar { border-top: 1px solid @border; }
  QStatusBar::item { border: none; }
  QLineEdit { border: 1px solid @border; border-radius: 3px; padding: 2px 3px; background: @base; }
  QLineEdit:focus { border-color: @accent; }
  QLineEdit[invalid="true"] { border-color: @error; }
  QCheckBox::indicator:unchecked, QAbstractItemView::indicator:unchecked, QMenu::indicator:non-exclusive:unchecked {
    border: 1px solid @muted; border-radius: 2px; background: @base; width: 12px; height: 12px; }
  QLabel[role="muted"] { color: @muted; }
  QLabel[role="error"] { color: @error; }
  QLabel[role="heading"] { font-weight: bold; }
  QFrame[role="error-banner"] { background: @bad; }
  QFrame[role="warning-banner"] { background: @doubtful; }
  QToolTip { color: @text; background: @button; border: 1px solid @border; padding: 4px; }
)";

/// SVG paths on a grid of 24, in the order of Glyph.
constexpr std::array glyphPaths{
    "M3 19V5h6l2 3h8v3M3 19l3-8h16l-3 8z",
    "M4 4h13l3 3v13H4zM8 4v5h7V4M8 20v-7h8v7",
    "M9 5 4 10l5 5M4 10h11a4.5 4.5 0 0 1 0 9h-3",
    "M15 5l5 5-5 5M20 10H9a4.5 4.5 0 0 0 0 9h3",
    "M7 4.5 19 12 7 19.5z",
    "M7 5h3v14H7zM14 5h3v14h-3z",
    "M6 5.5 15 12l-9 6.5zM19 5v14",
    "M18 5.5 9 12l9 6.5zM5 5v14",
    "M4 12V7h15M16 4l3 3-3 3M20 12v5H5M8 14l-3 3 3 3",
    "M3 5h18v14H3zM3 17l6-6 5 5 3-3 4 4M16 9h.1",
    "M12 5v14M5 12h14",
    "M5 12h14",
    "M6 6l12 12M18 6 6 18",
    "M9 3h6M10 3v7l-5 9a1 1 0 0 0 1 2h12a1 1 0 0 0 1-2l-5-9V3M8 15h8",
    "M3 6h9M15 6h6M7 12h10M3 18h4M10 18h11",
    "M6 3h8l4 4v14H6zM14 3v4h4",
    "M9 9h11v11H9zM15 5V4H4v11h1",
    "M2 12q10-13 20 0-10 13-20 0zM12 10.5v3",
    "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
    "M12 3v18M3 12h18M9 6l3-3 3 3M9 18l3 3 3-3M6 9l-3 3 3 3M18 9l3 3-3 3",
    "M19 8a8 8 0 1 0 1 5M20 3v5h-5",
    "M4 13h7v7H4zM11 13l9-9M14 4h6v6",
    "M3 16 16 3l5 5L8 21zM8 11l2 2M12 7l2 2",
    "M5 4v8a7 7 0 0 0 14 0V4h-4v8a3 3 0 0 1-6 0V4zM5 8h4M15 8h4",
    "M12 3l8 4v10l-8 4-8-4V7zM4 7l8 4 8-4M12 11v10",
    "M12 4l9 5-9 5-9-5zM3 14l9 5 9-5",
    "M4 20l1-5L16 4l4 4L9 19zM14 6l4 4",
};

class GlyphEngine final : public QIconEngine {
 public:
  explicit GlyphEngine(Glyph glyph) : glyph_(glyph) {}

  QIconEngine* clone() const override { return new GlyphEngine(glyph_); }

  void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State /*state*/) override {
    const auto group = mode == QIcon::Disabled ? QPalette::Disabled : QPalette::Active;
    const QString svg =
        QString(R"(<svg viewBox="0 0 24 24"><path d="%1" fill="none" stroke="%2" stroke-width="1.8"
                                   stroke-linecap="round" stroke-linejoin="round"/></svg>)")
            .arg(glyphPaths.at(static_cast<std::size_t>(glyph_)),
                 QApplication::palette().color(group, QPalette::Text).name());
    QSvgRenderer(svg.toUtf8()).render(painter, rect);
  }

  QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
    QPixmap pixmap(size);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    paint(&painter, pixmap.rect(), mode, state);
    return pixmap;
  }

 private:
  Glyph glyph_;
};

}  // namespace

QPalette themePalette(Theme theme) {
  const Colors colors = colorsOf(theme);
  QPalette palette(QColor(colors.button), QColor(colors.window));
  palette.setColor(QPalette::Base, colors.base);
  palette.setColor(QPalette::AlternateBase, colors.window);
  palette.setColor(QPalette::Mid, colors.border);
  palette.setColor(QPalette::Highlight, colors.accent);
  palette.setColor(QPalette::HighlightedText, Qt::white);
  palette.setColor(QPalette::PlaceholderText, colors.muted);
  palette.setColor(QPalette::Link, colors.accent);
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText}) {
    palette.setColor(role, colors.text);
    palette.setColor(QPalette::Disabled, role, theme == Theme::dark ? "#646c7b" : "#a0a7b3");
  }
  return palette;
}

void applyTheme(Theme theme) {
  const Colors colors = colorsOf(theme);
  QString sheet = styleSheet;
  for (const auto& [name, color] : {std::pair{"@window", colors.window},
                                    {"@base", colors.base},
                                    {"@button", colors.button},
                                    {"@border", colors.border},
                                    {"@text", colors.text},
                                    {"@muted", colors.muted},
                                    {"@accent", colors.accent},
                                    {"@error", colors.error},
                                    {"@bad", colors.errorFill},
                                    {"@doubtful", colors.warningFill}}) {
    sheet.replace(name, color);
  }
  // A style sheet pins the palette that widgets had when it was set, so it goes last.
  qApp->setStyleSheet({});
  QApplication::setStyle("Fusion");
  QApplication::setPalette(themePalette(theme));
  qApp->setStyleSheet(sheet);
}

QColor seriesColor(std::size_t index) {
  return series_color(index).c_str();
}

QIcon glyphIcon(Glyph glyph) {
  return QIcon(new GlyphEngine(glyph));
}

}  // namespace warpglass
