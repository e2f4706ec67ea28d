#pragma once

#include "doctor/examination.hpp"

namespace clb {

// The folders in which a runtime's library may lie, whether or not the dynamic linker looks there. `kind` may
// be null.
std::vector<fs::path> likely_library_folders(const Examination& exam, const KnownRuntime* kind);

// Whether every user may be made to load this library: all can read it, and only root can change it. In a
// vendors folder of one's own, any will do.
bool fit_to_register(const fs::path& library, const fs::path& icd);

}  // namespace clb
