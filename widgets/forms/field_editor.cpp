#include "widgets/forms/field_editor.hpp"

#include <QBoxLayout>
#include <QCheckBox>
#include <QColorDialog>
#include <QComboBox>
#include <QFileDialog>
#include <QKeyEvent>
#include <QLineEdit>
#include <QSlider>
#include <QTimer>
#include <QToolButton>

#include "compute/core/graphics/color.hpp"
#include "compute/core/units/expression.hpp"
#include "widgets/forms/code_editor.hpp"
#include "widgets/forms/gradient_editor.hpp"
#include "widgets/plain_text.hpp"

namespace warpglass {
namespace {

constexpr int sliderTicks = 1000;

double rounded(double number, int digits) {
  return QString::number(number, 'g', digits).toDouble();
}

double valueAtTick(const Parameter& parameter, int tick) {
  const auto [low, high] = parameter.range;
  const double share = 1.0 * tick / sliderTicks;
  const double value = parameter.slider == Slider::logarithmic ? rounded(low * std::pow(high / low, share), 3)
                                                               : rounded(std::lerp(low, high, share), 4);
  return parameter.type == Type::integer ? std::round(value) : value;
}

int tickOfValue(const Parameter& parameter, double value) {
  const auto [low, high] = parameter.range;
  const double share = parameter.slider == Slider::logarithmic ? std::log(value / low) / std::log(high / low)
                                                               : (value - low) / (high - low);
  return qRound(sliderTicks * clamped(share, 0.0, 1.0));
}

QColor displayColor(const Value& value) {
  const auto* linear = std::get_if<Numbers>(&value);
  if (linear == nullptr || linear->size() != 3) {
    return Qt::black;
  }
  const Rgba color = encode_srgb(Vec3d{(*linear)[0], (*linear)[1], (*linear)[2]}.as<float>());
  return {color.r, color.g, color.b};
}

}  // namespace

FieldEditor::FieldEditor(const Parameter& parameter, QWidget* parent)
    : QWidget(parent), parameter_(parameter), note_(plainLabel({}, "error")) {
  auto* row = new QHBoxLayout;
  row->setSpacing(4);
  note_->setWordWrap(true);
  note_->setMinimumWidth(1);
  note_->hide();

  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(2);
  column->addLayout(row);
  column->addWidget(note_);

  if (parameter.type == Type::flag) {
    addCheckBox(row);
  } else if (parameter.type == Type::choice || parameter.type == Type::reference) {
    addComboBox(row);
  } else if (parameter.type == Type::code) {
    addCodeEditor(row);
  } else {
    addLineEdit(row);
  }
  setFocusProxy(row->itemAt(0)->widget());
  focusProxy()->setAccessibleName(QString::fromStdString(parameter.label));
  // A physical unit is part of the field's text.
  if (!parameter.unit.empty() && units::declared_unit(parameter.unit).dimension == units::Dimension{}) {
    row->addWidget(plainLabel(QString::fromStdString(parameter.unit), "muted"));
  }
  if (parameter.slider != Slider::none) {
    addSlider(row);
  }
  if (parameter.type == Type::color) {
    addColorButton(row);
  }
  if (parameter.type == Type::file) {
    addBrowseButton(row);
  }
  if (parameter.is_gradient) {
    gradientEditor_ = new GradientEditor;
    connect(gradientEditor_, &GradientEditor::edited, this,
            [this](const Numbers& stops, bool continues) { emit edited(stops, continues); });
    connect(gradientEditor_, &GradientEditor::editFinished, this, &FieldEditor::editFinished);
    column->insertWidget(0, gradientEditor_);
  }
}

void FieldEditor::addBrowseButton(QHBoxLayout* row) {
  auto* button = new QToolButton;
  button->setText("…");
  button->setAccessibleName(tr("Choose a file"));
  connect(button, &QToolButton::clicked, this, [this] {
    auto* dialog = new QFileDialog(this, QString::fromStdString(parameter_.label), lineEdit_->text());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFile);
    connect(dialog, &QFileDialog::fileSelected, this,
            [this](const QString& path) { emit edited(path.toStdString(), false); });
    dialog->open();
  });
  row->addWidget(button);
}

void FieldEditor::addCheckBox(QHBoxLayout* row) {
  checkBox_ = new QCheckBox;
  connect(checkBox_, &QCheckBox::clicked, this, [this](bool checked) { emit edited(checked, false); });
  row->addWidget(checkBox_);
}

void FieldEditor::addComboBox(QHBoxLayout* row) {
  comboBox_ = new QComboBox;
  comboBox_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  comboBox_->setFocusPolicy(Qt::StrongFocus);
  comboBox_->installEventFilter(this);
  connect(comboBox_, &QComboBox::activated, this,
          [this](int index) { emit edited(comboBox_->itemText(index).toStdString(), false); });
  row->addWidget(comboBox_, 1);
}

void FieldEditor::addLineEdit(QHBoxLayout* row) {
  lineEdit_ = new QLineEdit;
  lineEdit_->setMaxLength(2 * longest_decimal);
  lineEdit_->installEventFilter(this);
  connect(lineEdit_, &QLineEdit::editingFinished, this, &FieldEditor::commit);
  row->addWidget(lineEdit_, 1);
}

/// Code is applied whenever the typing pauses.
void FieldEditor::addCodeEditor(QHBoxLayout* row) {
  constexpr int linesShown = 7;
  constexpr int pauseMilliseconds = 350;
  codeEditor_ = new CodeEditor("//");
  codeEditor_->setFixedHeight(linesShown * codeEditor_->fontMetrics().lineSpacing() + 12);
  codeEditor_->setLineWrapMode(QPlainTextEdit::WidgetWidth);
  codeEditor_->setTabChangesFocus(true);
  codeEditor_->installEventFilter(this);
  note_->setFont(codeEditor_->font());  // so that the error's caret lines up with its column
  typingPause_ = new QTimer(this);
  typingPause_->setSingleShot(true);
  typingPause_->setInterval(pauseMilliseconds);
  connect(codeEditor_, &QPlainTextEdit::textChanged, typingPause_, qOverload<>(&QTimer::start));
  connect(typingPause_, &QTimer::timeout, this, &FieldEditor::commit);
  row->addWidget(codeEditor_, 1);
}

void FieldEditor::addSlider(QHBoxLayout* row) {
  lineEdit_->setFixedWidth(fontMetrics().horizontalAdvance("-0.00000") + 14);
  slider_ = new QSlider(Qt::Horizontal);
  slider_->setRange(0, sliderTicks);
  slider_->setSingleStep(sliderTicks / 100);
  slider_->setPageStep(sliderTicks / 10);
  slider_->setFocusPolicy(Qt::StrongFocus);
  slider_->setAccessibleName(lineEdit_->accessibleName());
  slider_->installEventFilter(this);
  connect(slider_, &QSlider::valueChanged, this,
          [this](int tick) { emit edited(valueAtTick(parameter_, tick), slider_->isSliderDown()); });
  connect(slider_, &QSlider::sliderReleased, this, &FieldEditor::editFinished);
  row->addWidget(slider_, 1);
}

void FieldEditor::addColorButton(QHBoxLayout* row) {
  colorButton_ = new QToolButton;
  colorButton_->setAutoRaise(true);
  colorButton_->setAccessibleName(tr("Choose a colour"));
  connect(colorButton_, &QToolButton::clicked, this, &FieldEditor::chooseColor);
  row->addWidget(colorButton_);
}

void FieldEditor::chooseColor() {
  auto* dialog = new QColorDialog(displayColor(value_), this);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  connect(dialog, &QColorDialog::colorSelected, this, [this](const QColor& color) {
    const auto linear = [](float encoded) { return rounded(linear_from_srgb(encoded), 3); };
    emit edited(Numbers{linear(color.redF()), linear(color.greenF()), linear(color.blueF())}, false);
  });
  dialog->open();
}

void FieldEditor::commit() {
  if (codeEditor_ != nullptr && codeEditor_->document()->isModified()) {
    codeEditor_->document()->setModified(false);
    emit edited(codeEditor_->toPlainText().toStdString(), false);
  }
  if (lineEdit_ != nullptr && lineEdit_->isModified()) {
    lineEdit_->setModified(false);
    emit typed(lineEdit_->text().toStdString());
  }
}

void FieldEditor::setValue(const Value& value, const QString& text, const QStringList& names) {
  const bool isNew = std::exchange(value_, value) != value;
  if (checkBox_ != nullptr) {
    checkBox_->setChecked(value == Value(true));
  }
  if (comboBox_ != nullptr) {
    QStringList items = names;
    for (const std::string& choice : parameter_.choices) {
      items.append(QString::fromStdString(choice));
    }
    items.append(text);
    items.removeDuplicates();
    comboBox_->clear();
    comboBox_->addItems(items);
    comboBox_->setCurrentText(text);
  }
  if (lineEdit_ != nullptr && lineEdit_->text() != text) {
    lineEdit_->setText(text);
    lineEdit_->setCursorPosition(0);
  }
  if (codeEditor_ != nullptr && (isNew || !codeEditor_->document()->isModified()) &&
      codeEditor_->toPlainText() != text) {
    codeEditor_->setPlainText(text);
    codeEditor_->document()->setModified(false);
  }
  if (slider_ != nullptr && !slider_->isSliderDown() && std::holds_alternative<double>(value)) {
    const QSignalBlocker quiet(slider_);
    slider_->setValue(tickOfValue(parameter_, std::get<double>(value)));
  }
  if (gradientEditor_ != nullptr && !validation_error(parameter_, value)) {
    gradientEditor_->setStops(std::get<Numbers>(value));
  }
  if (colorButton_ != nullptr) {
    QPixmap swatch(32, 32);
    swatch.fill(displayColor(value));
    colorButton_->setIcon(swatch);
  }
}

void FieldEditor::setNote(const QString& evaluated, const QString& error) {
  error_ = error;
  restyle(note_, "role", error.isEmpty() ? "muted" : "error");
  note_->setText(error.isEmpty() ? "= " + evaluated : error);
  note_->setVisible(!error.isEmpty() || !evaluated.isEmpty());
  if (lineEdit_ != nullptr) {
    restyle(lineEdit_, "invalid", !error.isEmpty());
  }
}

bool FieldEditor::eventFilter(QObject* watched, QEvent* event) {
  if (watched == codeEditor_ && event->type() == QEvent::FocusOut) {
    commit();
  }

  // The wheel scrolls the form, unless the user has chosen this control.
  const bool strayWheel = event->type() == QEvent::Wheel && !static_cast<QWidget*>(watched)->hasFocus();

  // With nothing typed, undo and redo belong to the document and not to this line of text.
  bool forDocument = false;
  if (event->type() == QEvent::ShortcutOverride && watched == lineEdit_ && !lineEdit_->isModified()) {
    const auto* key = static_cast<QKeyEvent*>(event);
    forDocument = key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo);
  }
  if (strayWheel || forDocument) {
    event->ignore();
  }
  return strayWheel || forDocument;
}

}  // namespace warpglass
