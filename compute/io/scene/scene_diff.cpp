#include "compute/io/scene/scene_diff.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <unordered_map>

#include "compute/core/scene/numeric_text.hpp"
#include "compute/core/scene/variables.hpp"
#include "compute/core/simulation.hpp"

namespace warpglass {
namespace {

/// The items from `first` up to `end`.
struct ItemRange {
  int first;
  int end;

  int size() const { return end - first; }
};

std::string item_signature(const Entry& item) {
  std::string text;
  for (const Parameter& parameter : item.section().parameters) {
    if (item.applies(parameter) && parameter.type != Type::file) {
      text += display_text(parameter, item.source(parameter.key)) + '\n';
    }
  }
  return text;
}

/// For each signature, its item's index, or `new_item` if several share it.
std::unordered_map<std::string, int> unique_items(const std::vector<std::string>& signatures) {
  std::unordered_map<std::string, int> indices;
  for (int i = 0; i < std::ssize(signatures); ++i) {
    if (const auto [known, is_new] = indices.try_emplace(signatures[i], i); !is_new) {
      known->second = new_item;
    }
  }
  return indices;
}

/// Patience diff: items that are unique in both lists anchor the match, and the gaps between them are aligned
/// by likeness.
class ItemMatcher {
 public:
  ItemMatcher(const std::vector<Entry>& before, const std::vector<Entry>& after)
      : before_(before), after_(after), matches_(after.size(), new_item) {
    std::transform(before.begin(), before.end(), std::back_inserter(old_signatures_), item_signature);
    std::transform(after.begin(), after.end(), std::back_inserter(new_signatures_), item_signature);
  }

  std::vector<int> run() && {
    const auto old_items = unique_items(old_signatures_);
    const auto new_items = unique_items(new_signatures_);
    int old_first = 0;
    int new_first = 0;
    for (int i = 0; i < std::ssize(after_); ++i) {
      const auto found = old_items.find(new_signatures_[i]);
      if (found != old_items.end() && found->second >= old_first && new_items.at(new_signatures_[i]) == i) {
        align({old_first, found->second}, {new_first, i});
        matches_[i] = found->second;
        old_first = found->second + 1;
        new_first = i + 1;
      }
    }
    align({old_first, static_cast<int>(before_.size())}, {new_first, static_cast<int>(after_.size())});
    return std::move(matches_);
  }

 private:
  /// A similarity score. It is at least 1, so that a wholly edited item is still matched.
  int likeness(int old_index, int new_index) const {
    constexpr int for_a_name = 100;
    int score = 1;
    for (const auto& [key, value] : before_[old_index].record().values) {
      score += after_[new_index].value(key) == value ? (key == "name" ? for_a_name : 1) : 0;
    }
    return score;
  }

  /// Aligns two ranges by Needleman–Wunsch, or in order if they are too long for that.
  void align(ItemRange olds, ItemRange news) {
    constexpr double max_pairs = 1e5;
    while (olds.size() > 0 && news.size() > 0 &&
           old_signatures_[olds.end - 1] == new_signatures_[news.end - 1]) {
      matches_[--news.end] = --olds.end;
    }
    if (1.0 * olds.size() * news.size() > max_pairs) {
      const auto first = matches_.begin() + news.first;
      std::iota(first, first + std::min(olds.size(), news.size()), olds.first);
      return;
    }
    std::vector best(olds.size() + 1, std::vector<int>(news.size() + 1));
    for (int i = olds.size() - 1; i >= 0; --i) {
      for (int j = news.size() - 1; j >= 0; --j) {
        best[i][j] = std::max(
            {best[i + 1][j], best[i][j + 1], best[i + 1][j + 1] + likeness(olds.first + i, news.first + j)});
      }
    }
    for (int i = 0, j = 0; i < olds.size() && j < news.size();) {
      if (best[i][j] == best[i + 1][j + 1] + likeness(olds.first + i, news.first + j)) {
        matches_[news.first + j++] = olds.first + i++;
      } else {
        ++(best[i][j] == best[i + 1][j] ? i : j);
      }
    }
  }

  const std::vector<Entry>& before_;
  const std::vector<Entry>& after_;
  std::vector<std::string> old_signatures_;
  std::vector<std::string> new_signatures_;
  std::vector<int> matches_;
};

std::vector<std::string> changed_keys(const Entry& before, const Entry& after) {
  std::vector<std::string> keys = after.section().keys();
  std::erase_if(keys, [&](const std::string& key) {
    const Parameter& parameter = after.parameter(key);
    const bool is_newly_required = parameter.required && !before.given(key);
    return !after.applies(parameter) || (has_same_value(before, after, key) && !is_newly_required);
  });
  return keys;
}

/// The inverse of `match_items`.
std::vector<int> items_kept(const std::vector<int>& matches, std::size_t count_before) {
  std::vector<int> kept(count_before, new_item);
  for (int i = 0; i < std::ssize(matches); ++i) {
    if (matches[i] != new_item) {
      kept[matches[i]] = i;
    }
  }
  return kept;
}

void merge_section(const Section& section, const Scene& base, const Scene& mine, Scene& merged) {
  const std::vector<Entry> originals = base.entries(section.key);
  const std::vector<Entry> my_items = mine.entries(section.key);
  const std::vector<int> my_matches = match_items(originals, my_items);
  const std::vector<int> in_theirs =
      items_kept(match_items(originals, merged.entries(section.key)), originals.size());

  for (const Entry& item : my_items) {
    const int original = my_matches[item.index()];
    const auto changes = original == new_item ? section.keys() : changed_keys(originals[original], item);
    if (original != new_item && in_theirs[original] != new_item) {
      for (const std::string& key : changes) {
        merged.set(merged.entry(section.key, in_theirs[original]).path(key), item.source(key));
      }
    } else if (!changes.empty()) {
      const std::string path = merged.append(section.key) + ".";
      for (const auto& [key, value] : item.record().values) {
        merged.set(path + key, item.source(key));
      }
    }
  }

  // An item that one side removed and the other edited is kept.
  const std::vector<int> in_mine = items_kept(my_matches, originals.size());
  for (std::size_t i = originals.size(); i-- > 0;) {
    if (in_mine[i] == new_item && in_theirs[i] != new_item &&
        changed_keys(originals[i], merged.entry(section.key, in_theirs[i])).empty()) {
      merged.remove(section.key, in_theirs[i]);
    }
  }
}

void merge_variables(const Scene& base, const Scene& mine, Scene& merged) {
  for (const Variable& variable : mine.variables().all()) {
    const Variable* original = base.variables().find(variable.name);
    if (original == nullptr || original->expression != variable.expression) {
      set_variable(merged, variable);
    }
  }
  for (const Variable& original : base.variables().all()) {
    const Variable* theirs = merged.variables().find(original.name);
    if (mine.variables().find(original.name) == nullptr && theirs != nullptr &&
        theirs->expression == original.expression) {
      remove_variable(merged, original.name);
    }
  }
}

/// A variable's or a key's change, such as "length: 30 mm → 32 mm".
std::string change_text(const std::string& what, const std::string& from, const std::string& to) {
  constexpr std::size_t longest_shown = 60;
  return from.size() + to.size() > longest_shown ? what + " changed"
                                                 : fmt::format("{}: {} → {}", what, from, to);
}

void add_changes(const Section& section, const Scene& before, const Scene& after,
                 std::vector<std::string>& changes) {
  const std::vector<Entry> olds = before.entries(section.key);
  const std::vector<Entry> items = after.entries(section.key);
  const std::vector<int> matches = match_items(olds, items);
  const auto name_of = [](const Entry& item) {
    return item.given("name") && !item.text("name").empty() ? item.text("name") : item.path();
  };

  for (const Entry& item : items) {
    if (matches[item.index()] == new_item) {
      changes.push_back("added " + name_of(item));
      continue;
    }
    const Entry& old = olds[matches[item.index()]];
    for (const std::string& key : changed_keys(old, item)) {
      const Parameter& parameter = item.parameter(key);
      if (!parameter.is_label &&
          (parameter.type == Type::file ? std::filesystem::path(old.text(key)).filename() !=
                                              std::filesystem::path(item.text(key)).filename()
                                        : old.value(key) != item.value(key))) {
        changes.push_back(change_text(name_of(item) + "." + key, form_text(old, key), form_text(item, key)));
      }
    }
  }
  const std::vector<int> kept = items_kept(matches, olds.size());
  for (const Entry& old : olds) {
    if (kept[old.index()] == new_item) {
      changes.push_back("removed " + name_of(old));
    }
  }
}

}  // namespace

std::vector<std::string> changes_between(const Scene& before, const Scene& after) {
  std::vector<std::string> changes;
  for (const Variable& variable : after.variables().all()) {
    const Variable* old = before.variables().find(variable.name);
    if (old != nullptr && old->expression != variable.expression) {
      changes.push_back(change_text(variable.name, old->expression, variable.expression));
    }
  }
  // What changes the results comes before what changes the view.
  for (const bool live : {false, true}) {
    for (const Section& section : after.type().sections) {
      if (section.live == live) {
        add_changes(section, before, after, changes);
      }
    }
  }
  return changes;
}

bool has_same_value(const Entry& a, const Entry& b, const std::string& key) {
  if (!a.expression(key).empty() || !b.expression(key).empty()) {
    return a.expression(key) == b.expression(key);
  }
  const Parameter& parameter = b.parameter(key);
  return a.value(key) == b.value(key) ||
         display_text(parameter, a.value(key)) == display_text(parameter, b.value(key));
}

std::vector<int> match_items(const std::vector<Entry>& before, const std::vector<Entry>& after) {
  return ItemMatcher(before, after).run();
}

Scene merge_scenes(const Scene& base, const Scene& mine, Scene theirs) {
  theirs.title = mine.title != base.title ? mine.title : theirs.title;
  theirs.description = mine.description != base.description ? mine.description : theirs.description;
  merge_variables(base, mine, theirs);
  for (const Section& section : base.type().sections) {
    merge_section(section, base, mine, theirs);
  }
  return theirs;
}

}  // namespace warpglass
