#include "host/loader_files.hpp"

#include "os/process.hpp"
#include "os/trusted_program.hpp"

namespace clb {

std::optional<Version> loader_development_version() {
  const auto pkg_config = find_trusted_program("pkg-config");
  if (!pkg_config) return std::nullopt;
  return Version::parse_leading(run({.argv = {*pkg_config, "--modversion", "OpenCL"}}).output);
}

}  // namespace clb
