#pragma once

namespace clb {

// Emits the loader, then each platform followed by its devices.
void emit_enumeration();

}  // namespace clb
