// The first line of each kind of report.
#pragma once

#include "launch.hpp"

namespace clbootstrap::sanitizer {

std::string bad_access_message(const Memory& memory, SiteKind kind, uint64_t offset, uint64_t size);
std::string race_message(const Memory& memory, SiteKind kind, uint64_t offset, bool is_between_groups);
std::string uninitialised_message(const Memory& memory, SiteKind use);
std::string divergent_barrier_message(SiteKind kind);

// Returns a name such as "read" or "atomic write".
std::string access_named(SiteKind kind);

}  // namespace clbootstrap::sanitizer
