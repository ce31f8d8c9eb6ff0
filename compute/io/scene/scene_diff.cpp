#include "compute/io/scene/scene_diff.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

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
      text += display_text(parameter, item.value(parameter.key)) + '\n';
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
        merged.set(merged.entry(section.key, in_theirs[original]).path(key), item.value(key));
      }
    } else if (!changes.empty()) {
      const std::string path = merged.append(section.key) + ".";
      for (const auto& [key, value] : item.record().values) {
        merged.set(path + key, value);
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

}  // namespace

bool has_same_value(const Entry& a, const Entry& b, const std::string& key) {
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
  for (const Section& section : base.type().sections) {
    if (!base.has_same(section.key, mine)) {
      merge_section(section, base, mine, theirs);
    }
  }
  return theirs;
}

}  // namespace warpglass
