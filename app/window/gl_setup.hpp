#pragma once

namespace warpglass {

bool hasDisplay();

/// Asks for OpenGL 3.3 contexts that share their objects. Call it before QApplication exists.
void requestSharedGl();

}  // namespace warpglass
