// The one command for a process that brings its own loader or libraries. Each is tried before it is given.
#pragma once

#include "doctor/doctor.hpp"
#include "verify/surroundings.hpp"

namespace clb {

// `options` fail with `loader`, and work with the system's. Empty if nothing helps.
std::string cure_for_loader(const Patient& patient, const fs::path& loader, const ProbeOptions& options);

// `options` preload `library`, with which `failed` came out.
Finding describe_clash(const Patient& patient, const fs::path& library, const ProbeOptions& options,
                       const Trial& failed);

}  // namespace clb
