// The Python environments that a command is about.
#pragma once

#include "host/python_environment.hpp"
#include "plan/site.hpp"

namespace clb {

// By folder, or by the name under which conda lists it. With no operand, the active one.
std::vector<PythonEnvironment> environments_named(const Strings& operands);

bool is_linked(const PythonEnvironment& python, const Site& site);

}  // namespace clb
