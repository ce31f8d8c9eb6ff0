#include "compute/cloth/setup/sparsity_pattern.hpp"

#include <algorithm>

#include "compute/core/device/parallel.hpp"

namespace warpglass::cloth {
namespace {

/// The nodes of the elements' Hessian blocks, in slot order. Item 2s is block s in its row, and 2s + 1 its
/// transpose.
struct BlockEnds {
  std::vector<int> columns;
  Groups of_rows;

  BlockEnds(const RestElements& elements, int nodes) {
    const auto add_pairs = [&](const auto& corners) {
      for (std::size_t a = 0; a < corners.size(); ++a) {
        for (std::size_t b = a + 1; b < corners.size(); ++b) {
          columns.insert(columns.end(), {corners.at(b), corners.at(a)});
        }
      }
    };
    for (const ShellTriangle& triangle : elements.triangles) {
      add_pairs(std::array{triangle.corners.x, triangle.corners.y, triangle.corners.z});
    }
    for (const CurvedPlate& plate : elements.curved_plates) {
      add_pairs(plate.nodes);
    }
    for (const Tetrahedron& tetrahedron : elements.tetrahedra) {
      add_pairs(tetrahedron.corners);
    }
    of_rows = grouped(nodes, [&](const auto& add) {
      for (int item = 0; item < std::ssize(columns); ++item) {
        if (columns[item] != columns[item ^ 1]) {
          add(columns[item ^ 1], item);
        }
      }
    });
  }
};

/// One matrix row, before rows are interleaved.
struct LooseRow {
  std::vector<Link> blocks;
  std::vector<Link> links;
};

std::vector<Link>::iterator place_of(std::vector<Link>& entries, int column) {
  return std::lower_bound(entries.begin(), entries.end(), column,
                          [](Link entry, int wanted) { return entry.column < wanted; });
}

Link& entry_at(std::vector<Link>& entries, int column) {
  const auto found = place_of(entries, column);
  return found != entries.end() && found->column == column ? *found : *entries.insert(found, {column, 0});
}

LooseRow loose_row(int row, const BlockEnds& ends, const RestElements& elements, const Groups& plates_of) {
  LooseRow loose;
  for (const int item : ends.of_rows[row]) {
    entry_at(loose.blocks, ends.columns[item]);
  }
  for (const int item : plates_of[row]) {
    const FlatPlate& plate = elements.flat_plates[item / 6];
    for (int other = 0; other < 6; ++other) {
      // Order the operands so that both ends round the same, which keeps the matrix symmetric.
      const auto [first, second] = std::minmax({item % 6, other});
      const float weight = dot(plate.weights.at(first), plate.coupling * plate.weights.at(second));
      if (const int column = plate.nodes.at(other); column != row && weight != 0) {
        const auto block = place_of(loose.blocks, column);
        (block != loose.blocks.end() && block->column == column ? *block : entry_at(loose.links, column))
            .weight += weight;
      }
    }
  }
  return loose;
}

void add_slice(std::span<const LooseRow> rows, int first_row, int lanes, const BlockEnds& ends,
               SparsityPattern& pattern) {
  RowSlice slice{.first_block = static_cast<int>(pattern.columns.size()),
                 .first_link = static_cast<int>(pattern.links.size())};
  for (const LooseRow& row : rows) {
    slice.blocks = std::max(slice.blocks, static_cast<int>(row.blocks.size()));
    slice.links = std::max(slice.links, static_cast<int>(row.links.size()));
  }
  pattern.slices.push_back(slice);
  const auto entry = [&](std::vector<Link> LooseRow::* list, int index) {
    const int lane = index % lanes;
    const bool exists = lane < std::ssize(rows) && index / lanes < std::ssize(rows[lane].*list);
    return exists ? (rows[lane].*list)[index / lanes] : Link{first_row + lane, 0};
  };
  for (int index = 0; index < slice.blocks * lanes; ++index) {
    const Link block = entry(&LooseRow::blocks, index);
    const int row = first_row + index % lanes;
    pattern.columns.push_back(block.column);
    pattern.constants.push_back(block.weight);
    if (block.column != row) {
      const auto items = ends.of_rows[row];
      std::copy_if(items.begin(), items.end(), std::back_inserter(pattern.sources.items),
                   [&](int item) { return ends.columns[item] == block.column; });
    }
    pattern.sources.close();
  }
  for (int index = 0; index < slice.links * lanes; ++index) {
    pattern.links.push_back(entry(&LooseRow::links, index));
  }
}

void add_patch_row(std::vector<int>& columns, SparsityPattern& pattern) {
  std::sort(columns.begin(), columns.end());
  std::unique_copy(columns.begin(), columns.end(), std::back_inserter(pattern.patch_columns.items));
  pattern.patch_rows.resize(pattern.patch_columns.items.size(), pattern.patch_columns.count());
  pattern.patch_columns.close();
  columns.clear();
}

/// Adds the preconditioner's levels after the first, until one domain holds everything.
void add_coarser_levels(SparsityPattern& pattern) {
  std::vector<int>& starts = pattern.level_starts;
  const auto size_above = [&] {
    const int patches = (starts.back() - starts[starts.size() - 2]) / patch_branches;
    return starts.size() == tile_levels ? patches
                                        : divide_rounding_up(patches, patch_branches) * patch_branches;
  };
  const auto wants_more = [&] {
    const auto levels = std::ssize(starts) - 1;
    const bool fits =
        levels <= tile_levels || starts.back() + size_above() - starts[tile_levels + 1] <= max_large_patches;
    return levels < tile_levels ||
           (levels < max_levels && fits && starts.back() - starts[levels - 1] > patch_branches);
  };
  std::vector<int> columns;
  while (wants_more()) {
    const int below = starts[starts.size() - 2];
    const int first = starts.back();
    const int count = size_above();
    for (int patch = 0; patch < count; ++patch) {
      for (int child = below + patch * patch_branches;
           child < std::min(below + (patch + 1) * patch_branches, first); ++child) {
        for (const int column : pattern.patch_columns[child]) {
          columns.push_back(first + (column - below) / patch_branches);
        }
      }
      add_patch_row(columns, pattern);
    }
    starts.push_back(first + count);
  }
}

}  // namespace

SparsityPattern make_pattern(const RestElements& elements, int nodes, int lanes) {
  const BlockEnds ends(elements, nodes);
  const Groups plates_of = grouped(nodes, [&](const auto& add) {
    for (int item = 0; item < 6 * std::ssize(elements.flat_plates); ++item) {
      add(elements.flat_plates[item / 6].nodes.at(item % 6), item);
    }
  });

  constexpr int rows_at_once = 32 * tile_nodes;
  SparsityPattern pattern{.tiles = divide_rounding_up(nodes, tile_nodes)};
  std::vector<int> patch_columns;
  for (int first = 0; first < nodes; first += rows_at_once) {
    std::vector<LooseRow> rows(std::min(rows_at_once, nodes - first));
    parallel_for(std::ssize(rows), tile_nodes, [&](std::int64_t begin, std::int64_t end) {
      for (auto i = static_cast<int>(begin); i < end; ++i) {
        rows[i] = loose_row(first + i, ends, elements, plates_of);
      }
    });
    for (int i = 0; i < std::ssize(rows); ++i) {
      if (i % lanes == 0) {
        add_slice(std::span(rows).subspan(i, std::min<std::size_t>(lanes, rows.size() - i)), first + i, lanes,
                  ends, pattern);
      }
      patch_columns.push_back((first + i) / patch_branches);
      for (const std::vector<Link>* list : {&rows[i].blocks, &rows[i].links}) {
        std::transform(list->begin(), list->end(), std::back_inserter(patch_columns),
                       [](Link entry) { return entry.column / patch_branches; });
      }
      if ((i + 1) % patch_branches == 0 || first + i + 1 == nodes) {
        add_patch_row(patch_columns, pattern);
      }
    }
  }
  pattern.level_starts = {0, pattern.tiles * (tile_nodes / patch_branches)};
  while (pattern.patch_columns.count() < pattern.level_starts.back()) {
    pattern.patch_columns.close();
  }
  add_coarser_levels(pattern);
  return pattern;
}

}  // namespace warpglass::cloth
