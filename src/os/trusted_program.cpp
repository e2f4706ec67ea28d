#include "os/trusted_program.hpp"

#include "os/trust.hpp"

namespace clb {

std::optional<fs::path> find_trusted_program(const std::string& name) {
  for (const auto& folder : split(variable("PATH").value_or("") + ":" + kSystemPath, ':')) {
    if (auto program = find_program(name, folder); program && is_trusted_file(*program)) return program;
  }
  return std::nullopt;
}

}  // namespace clb
