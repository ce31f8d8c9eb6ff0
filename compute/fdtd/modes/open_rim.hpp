#pragma once

#include <array>

#include "compute/fdtd/modes/mode_solver.hpp"

namespace warpglass::fdtd {

/// How a stencil's edges join its nodes and conductors, where a port's rim is not really there.
struct OpenRim {
  static constexpr int ground = -1;
  static constexpr int rim = -2;

  std::vector<std::array<int, 2>>
      ends;  ///< For each edge: a node or a signal conductor, or one of the above.
  std::vector<double> lengths;
  int unknowns = 0;
};

/// Makes a line's mode fit open space. It was solved inside a PEC rim, which takes some of the return
/// current. Launched as it is, that current would heap up charge, which swamps the mode at low frequencies.
/// So the current is rerouted to the ground, as a magnetic rim would have it. Open space lies half way
/// between the two kinds of rim, which also corrects the line's inductance and capacitance.
void open_the_rim(const ModeStencil& stencil, const OpenRim& rim, const ModeMedia& media, Eigenmode& mode);

}  // namespace warpglass::fdtd
