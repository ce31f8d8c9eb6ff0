#pragma once

namespace warpglass::test {

/// Times the geometry view with 10,000 objects, and the share of a run that goes on drawing.
void timeWindow();

}  // namespace warpglass::test
