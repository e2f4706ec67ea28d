#pragma once

#include "os/environment.hpp"

namespace clb {

// As find_program, but root passes over a program that another user can change. For those that we choose to
// run without being asked.
std::optional<fs::path> find_trusted_program(const std::string& name);

}  // namespace clb
