#pragma once

namespace warpglass {

/// The whole of `warpglass`, window and commands, with any simulations and examples that you have added.
/// Returns its exit status. Link `warpglass::app` for it.
int run_program(int argc, char** argv);

}  // namespace warpglass
