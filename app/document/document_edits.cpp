// The edits that a document can make. Each is one step of its history.

#include <QSize>

#include "app/document/document.hpp"
#include "compute/core/capabilities/design.hpp"
#include "compute/core/capabilities/still_image.hpp"
#include "compute/core/scene/variables.hpp"

namespace warpglass {
namespace {

/// Lets the simulation adapt the defaults of the keys that an item has gained to the rest of the scene.
void adaptDefaults(Scene& scene, const std::string& item, const Record& before, const std::string& except) {
  const Entry entry = *item_at(scene, item);
  std::vector<std::string> keys;
  for (const auto& [key, value] : entry.record().values) {
    if (key != except && !before.values.contains(key)) {
      keys.push_back(key);
    }
  }
  if (!keys.empty()) {
    design_of(scene.type()).adapt_defaults(scene, entry, keys);
  }
}

}  // namespace

void Document::perform(const QString& text, const std::function<void(Scene&)>& change, bool continues) {
  Scene after = draft_;
  try {
    change(after);
  } catch (const InputError& error) {
    emit refused(error.what());
    return;
  }
  editedInForm_ = true;
  record(text, std::move(after), continues);
}

void Document::edit(const std::string& path, const Value& value, bool continues) {
  const auto change = [&](Scene& scene) {
    if (path == "title" || path == "description") {
      (path == "title" ? scene.title : scene.description) = std::get<std::string>(value);
    } else if (const auto name = variable_in(scene, path)) {
      set_variable(scene, {*name, display_text({}, value)});
    } else {
      const auto [entry, key] = draft_.locate(path);
      scene.edit(path, value);
      adaptDefaults(scene, entry.path(), entry.record(), key);
    }
  };
  perform(tr("change of %1").arg(path.c_str()), change, continues);
}

std::string Document::addItem(const std::string& section, const std::string& key, const std::string& choice) {
  std::string item;
  perform(tr("adding of %1").arg(section.c_str()), [&](Scene& scene) {
    item = scene.append_filled(section);
    if (!key.empty()) {
      scene.edit(item + "." + key, choice);
    }
    adaptDefaults(scene, item, {}, key);
  });
  return item;
}

std::string Document::duplicateItem(const std::string& item) {
  std::string copy;
  if (const std::optional<Entry> entry = item_at(draft_, item)) {
    perform(tr("duplicating of %1").arg(item.c_str()),
            [&](Scene& scene) { copy = scene.duplicate(entry->section().key, entry->index()); });
  }
  return copy;
}

void Document::removeItem(const std::string& item) {
  if (const std::optional<Entry> entry = item_at(draft_, item)) {
    perform(tr("removal of %1").arg(item.c_str()),
            [&](Scene& scene) { scene.remove(entry->section().key, entry->index()); });
  }
}

void Document::transformItem(const std::string& item, const ItemTransform& transform) {
  const std::array verbs{tr("move of %1"), tr("turn of %1"), tr("sizing of %1")};
  perform(verbs.at(static_cast<std::size_t>(transform.kind)).arg(item.c_str()),
          [&](Scene& scene) { transform_item(scene, item, design_of(scene.type()).keys, transform); });
}

void Document::showAll() {
  perform(tr("showing of all items"), [](Scene& scene) {
    for (const Section& section : scene.type().sections) {
      const Parameter* hidden = section.find("hidden");
      for (const Entry& item :
           hidden != nullptr && hidden->is_label ? scene.entries(section.key) : std::vector<Entry>()) {
        if (item.given("hidden")) {
          scene.set(item.path("hidden"), false);
        }
      }
    }
  });
}

void Document::addVariable() {
  perform(tr("adding of a variable"), [](Scene& scene) {
    int number = 1;
    while (scene.variables().find("value" + std::to_string(number)) != nullptr) {
      ++number;
    }
    set_variable(scene, {"value" + std::to_string(number), "0"});
  });
}

void Document::renameVariable(const std::string& from, const std::string& to) {
  perform(tr("renaming of %1").arg(from.c_str()), [&](Scene& scene) { rename_variable(scene, from, to); });
}

void Document::removeVariable(const std::string& name) {
  perform(tr("removal of %1").arg(name.c_str()), [&](Scene& scene) { remove_variable(scene, name); });
}

void Document::takeEdit(const Scene& before, const Scene& after) {
  if (&after.type() != &draft_.type()) {
    return;  // another scene has been opened since
  }
  perform(tr("edit by the mouse"), [&](Scene& scene) {
    for (const Section& section : scene.type().sections) {
      if (!before.has_same(section.key, after)) {
        scene.copy_section(section.key, after);
      }
    }
  });
}

void Document::resizePicture(QSize size) {
  if (const StillImage* image = draft_.type().still_image) {
    Scene after = draft_;
    image->resize(after, size.width(), size.height());
    record(tr("change of picture size"), std::move(after), false);
  }
}

void Document::goTo(Scene after, const QString& text) {
  after.source = draft_.source;
  after.notes = draft_.notes;
  finishEdit();
  record(text, std::move(after), false);
}

bool Document::navigate(const Gesture& gesture) {
  Scene after = lastGood_;
  if (!navigation_of(draft_.type()).navigate(after, gesture)) {
    return false;
  }
  // While the draft is invalid the view stays put, since recording the move would drop the user's edit.
  if (diagnostics_.empty()) {
    record(tr("change of view"), std::move(after), true);
  }
  return true;
}

void Document::fitView() {
  if (const auto fit = navigation_of(draft_.type()).fit; fit != nullptr && diagnostics_.empty()) {
    Scene after = draft_;
    fit(after);
    record(tr("change of view"), std::move(after), false);
  }
}

}  // namespace warpglass
