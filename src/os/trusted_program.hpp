#pragma once

#include "os/environment.hpp"

namespace clb {

// Works like find_program, but root skips a program that another user can change. Use it for programs that
// the user did not ask us to run.
std::optional<fs::path> find_trusted_program(const std::string& name);

}  // namespace clb
