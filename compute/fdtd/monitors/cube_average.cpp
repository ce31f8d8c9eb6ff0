#include "compute/fdtd/monitors/cube_average.hpp"

#include "compute/core/math/affine.hpp"

namespace warpglass::fdtd {
namespace {

Stage averaging(Vec3i counts, double bytes_per_cell) {
  return {"SAR averaging", bytes_per_cell * counts.x * counts.y * counts.z};
}

Extent cells_of(Vec3i counts) {
  return {counts.z, counts.x * counts.y};
}

}  // namespace

CubeAverager::CubeAverager(Queue& queue, Vec3i counts, const float* kilograms) : queue_(queue) {
  const Buffer<TissueRow> measured(queue, static_cast<std::size_t>(counts.x) * counts.y);
  launch(queue, averaging(counts, sizeof(float)), {measured.count(), 1, 64},
         MeasureTissueRows{kilograms, counts.z, measured.data()});
  const std::vector<TissueRow> rows = measured.download();
  Vec3i low = counts;
  Vec3i high;
  for (int row = 0; row < measured.count(); ++row) {
    if (const TissueRow& tissue = rows[row]; tissue.end > 0) {
      low = component_min(low, cell_in(counts, tissue.first, row));
      high = component_max(high, cell_in(counts, tissue.end, row) + Vec3i{1, 1, 0});
      extremes_.lightest = min(extremes_.lightest, tissue.lightest);
      extremes_.heaviest = max(extremes_.heaviest, tissue.heaviest);
    }
  }
  kilograms_ = {kilograms, counts, low};
  table_.counts = component_max(high - low, Vec3i{});
  totals_ = Buffer<Vec3d>(queue, table_.corner(table_.counts) + 1);
  covers_ = Buffer<int>(queue, totals_.size());
  means_ = Buffer<float>(queue, cells_of(table_.counts).count());
  table_.totals = totals_.data();
}

template <class T>
void CubeAverager::sum_along_axes(Buffer<T>& values) {
  const Vec3i corners = table_.counts + Vec3i{1, 1, 1};
  for (int axis = 2; axis >= 0; --axis) {
    launch(queue_, averaging(corners, 2 * sizeof(T)),
           {corners[axis == 2 ? 1 : 2], corners[axis == 0 ? 1 : 0], 256},
           SumAlongAxis<T>{values.data(), corners, axis});
  }
}

void CubeAverager::set_power(const float* watts) {
  launch(queue_, averaging(table_.counts, 2 * sizeof(float) + sizeof(Vec3d)), cells_of(table_.counts),
         FillCubeTable{table_, kilograms_, {watts, kilograms_.whole, kilograms_.first}});
  sum_along_axes(totals_);
}

template <class Search>
CubeAverager::Peak CubeAverager::highest(const Search& search) {
  const Vec3i counts = table_.counts;
  const Totals found = reduce(queue_, averaging(counts, bytes_per_cell), cells_of(counts), search);
  if (found.sums[0] == 0) {
    return {-1};
  }
  const Buffer<int> in_rows(queue_, cells_of(counts).height);
  launch(queue_, averaging(counts, sizeof(float)), {in_rows.count(), 1, 64},
         FindInRows{means_.data(), counts.z, found.peak, in_rows.data()});
  const std::vector<int> places = in_rows.download();
  const auto first = std::ranges::find_if(places, [](int z) { return z >= 0; });
  return {found.peak, kilograms_.first + cell_in(counts, *first, static_cast<int>(first - places.begin()))};
}

CubeAverager::Peak CubeAverager::peak(double kilograms) {
  const Peak none{std::numeric_limits<double>::quiet_NaN()};
  if (totals_.at(totals_.size() - 1).x < kilograms * (1 - CubeTable::mass_tolerance)) {
    return none;
  }
  CubeSearch search{table_,
                    kilograms_,
                    kilograms,
                    std::cbrt(kilograms / extremes_.heaviest),
                    std::cbrt(kilograms / (extremes_.lightest * (1 - CubeTable::max_air_fraction))),
                    covers_.data(),
                    means_.data()};
  covers_.zero();
  const Peak centred = highest(AverageCentredCubes{search});
  sum_along_axes(covers_);
  search.longest = 2.0 * max_component(kilograms_.whole);
  const Peak at_surface = highest(AverageSurfaceCubes{search});
  const Peak best = at_surface.sar > centred.sar ? at_surface : centred;
  return best.sar < 0 ? none : best;
}

}  // namespace warpglass::fdtd
