#pragma once

#include "compute/fdtd/grid/cell_kind.hpp"

namespace warpglass::fdtd {

/// The stepped grid's nodes whose kinds make up those of some of the model's.
Box stepped_cover(const Box& nodes, const Folding& folding);

/// The kinds of the model's nodes, from those of their cover.
KindBox unfolded(const KindBox& stepped, const Box& nodes, const Folding& folding);

}  // namespace warpglass::fdtd
