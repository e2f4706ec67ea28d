#pragma once

#include "base/reporter.hpp"
#include "base/text.hpp"

namespace clb {

// Returns once no process holds an fcntl lock on any of the files. A package manager can wait by itself, but
// not for every lock, and not in a way that Ctrl-C could safely end.
void wait_for_locks(const Strings& files, const std::string& manager, Reporter& reporter);

}  // namespace clb
