#pragma once

#include "doctor/check_context.hpp"

namespace clb {

// Returns the folders in which a runtime's library may lie, whether or not the dynamic linker looks there.
// `kind` may be null.
std::vector<fs::path> likely_library_folders(const CheckContext& context, const KnownRuntime* kind);

// Whether every user may safely be made to load this library: all can read it, and only root can change it.
// In a user's own vendors folder, any library will do.
bool fit_to_register(const fs::path& library, const fs::path& icd);

}  // namespace clb
