// The Python environments that a command is about.
#pragma once

#include "host/python_environment.hpp"
#include "plan/install_layout.hpp"

namespace clb {

// Finds each by its folder, or by the name under which conda lists it. With no operand, it returns the active
// one.
std::vector<PythonEnvironment> environments_named(const Strings& operands);

bool is_linked(const PythonEnvironment& python, const InstallLayout& layout);

}  // namespace clb
