// Finds the command that fixes a process which brings its own loader or libraries. Each fix is tried before
// it is suggested.
#pragma once

#include "doctor/doctor.hpp"
#include "verify/program_libraries.hpp"

namespace clb {

// The probe fails under `options` with `loader`, and works with the system's loader. Returns an empty text if
// no fix helps.
std::string fix_for_loader(const DiagnosisTarget& target, const fs::path& loader,
                           const ProbeOptions& options);

// `options` preload `library`, and `failed` is the trial that ran under them.
Finding describe_clash(const DiagnosisTarget& target, const fs::path& library, const ProbeOptions& options,
                       const Trial& failed);

}  // namespace clb
