#include "app/window/view_tabs.hpp"

#include <QStackedWidget>
#include <QTabBar>
#include <QVBoxLayout>

#include "app/design/geometry_editor.hpp"
#include "app/runs/stored_page.hpp"
#include "compute/core/capabilities/design.hpp"
#include "widgets/geometry/geometry_bar.hpp"
#include "widgets/geometry/geometry_view.hpp"
#include "widgets/plain_text.hpp"
#include "widgets/viewport/viewport.hpp"

namespace warpglass {

ViewTabs::ViewTabs(GeometryEditor* geometry, Viewport* viewport, StoredPage* stored)
    : geometry_(geometry), tabs_(new QTabBar), pages_(new QStackedWidget), caption_(new ElidedLabel) {
  tabs_->setAccessibleName(tr("Views"));
  tabs_->setDrawBase(false);
  tabs_->setExpanding(false);
  for (const auto& [text, page] : {std::pair<QString, QWidget*>{tr("Geometry"), geometry},
                                   {tr("Picture"), viewport},
                                   {tr("Results"), stored}}) {
    tabs_->addTab(text);
    pages_->addWidget(page);
  }
  caption_->setContentsMargins(8, 0, 4, 0);
  // The bar keeps its room while it is hidden, so that the picture does not change size with the page.
  QSizePolicy policy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  policy.setRetainSizeWhenHidden(true);
  geometry->bar().setSizePolicy(policy);

  auto* row = new QHBoxLayout;
  row->addWidget(tabs_, 0, Qt::AlignBottom);
  row->addWidget(&geometry->bar(), 1);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addLayout(row);
  column->addWidget(pages_, 1);
  column->addWidget(caption_);

  const auto captionOf = [this](Page page) {
    return [this, page](const QString& text) {
      captions_.at(static_cast<std::size_t>(page)) = text;
      caption_->setFullText(caption());
    };
  };
  connect(&geometry->view(), &GeometryView::captionChanged, this, captionOf(Page::geometry));
  connect(viewport, &Viewport::captionChanged, this, captionOf(Page::picture));
  connect(stored, &StoredPage::captionChanged, this, captionOf(Page::results));
  connect(tabs_, &QTabBar::currentChanged, this, &ViewTabs::follow);
  showPage(Page::picture);
  setHasResults(false);
}

ViewTabs::Page ViewTabs::page() const {
  return static_cast<Page>(tabs_->currentIndex());
}

QString ViewTabs::caption() const {
  return captions_.at(tabs_->currentIndex());
}

void ViewTabs::follow() {
  pages_->setCurrentIndex(tabs_->currentIndex());
  geometry_->bar().setVisible(page() == Page::geometry);
  caption_->setFullText(caption());
}

void ViewTabs::showPage(Page page) {
  if (tabs_->isTabEnabled(static_cast<int>(page))) {
    tabs_->setCurrentIndex(static_cast<int>(page));
  }
}

void ViewTabs::setAvailable(Page page, bool available) {
  if (!available && page == this->page()) {
    for (const Page other : {Page::results, Page::geometry, Page::picture}) {
      other != page ? showPage(other) : void();
    }
  }
  tabs_->setTabEnabled(static_cast<int>(page), available);
}

void ViewTabs::focusPage() {
  pages_->currentWidget()->setFocus();
}

void ViewTabs::showScene(const Scene& scene, bool isEditing) {
  const Design& design = design_of(scene.type());
  setEditing(isEditing, true);
  setAvailable(Page::geometry, design.geometry != nullptr);
  showPage(isEditing || design.is_spatial(scene) ? Page::geometry : Page::picture);
  leftPicture_ = false;
}

void ViewTabs::setHasResults(bool hasResults) {
  setAvailable(Page::results, hasResults);
}

void ViewTabs::setEditing(bool isEditing, bool runIsSpatial) {
  if (std::exchange(isEditing_, isEditing) == isEditing) {
    return;
  }
  leftPicture_ = isEditing ? page() == Page::picture : leftPicture_;
  setAvailable(Page::picture, !isEditing);
  if (!isEditing && (leftPicture_ || !runIsSpatial)) {
    showPage(Page::picture);
  }
}

}  // namespace warpglass
