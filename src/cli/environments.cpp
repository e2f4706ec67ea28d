#include "cli/environments.hpp"

#include "base/error.hpp"
#include "ops/links/links.hpp"
#include "os/files.hpp"

namespace clb {
namespace {

PythonEnvironment environment_named(const std::string& operand) {
  if (auto found = operand.empty() ? std::nullopt : PythonEnvironment::at(operand)) return *found;
  // conda, mamba and micromamba all add to this list.
  const auto listed = try_read_file(fs::path(variable("HOME").value_or("/")) / ".conda/environments.txt");
  for (const fs::path folder : lines(listed.value_or(""))) {
    if (auto found = folder.filename() == operand ? PythonEnvironment::at(folder) : std::nullopt)
      return *found;
  }
  throw Error("{} is not a conda environment or a virtualenv", operand)
      .hint("name the folder that holds conda-meta or pyvenv.cfg")
      .of_kind(ErrorKind::usage);
}

}  // namespace

std::vector<PythonEnvironment> environments_named(const Strings& operands) {
  std::vector<PythonEnvironment> environments;
  std::ranges::transform(operands, std::back_inserter(environments), environment_named);
  if (!environments.empty()) return environments;
  if (const auto active = PythonEnvironment::active_in(current_environment())) return {*active};
  throw Error("no conda environment or virtualenv is active")
      .hint("activate one, or name its folder")
      .of_kind(ErrorKind::usage);
}

bool is_linked(const PythonEnvironment& python, const InstallLayout& layout) {
  return std::ranges::count(links_of(layout), python.root, &Link::environment) > 0;
}

}  // namespace clb
