#include "doctor/shadowed_library.hpp"

#include "doctor/watch.hpp"
#include "os/paths.hpp"
#include "verify/program_libraries.hpp"

namespace clb {
namespace {

std::vector<fs::path> libraries_loaded_by(const Driver& driver, ProbeOptions options) {
  options.environment["LD_DEBUG"] = "libs";
  return libraries_in_log(enumerate_platforms(IsolatedVendors(options, {driver.name}).options()).messages);
}

}  // namespace

std::optional<ShadowedLibrary> find_shadowed_library(const std::vector<const Driver*>& drivers,
                                                     const ProbeOptions& options, const Experiment& works) {
  // The key is the file name, which is what the dynamic linker was asked for.
  std::map<fs::path, std::pair<const Driver*, fs::path>> in_process;
  for (const Driver* driver : drivers) {
    for (const auto& library : libraries_loaded_by(*driver, options)) {
      const auto& [earlier, loaded] =
          in_process.try_emplace(library.filename(), driver, library).first->second;
      if (earlier == driver || library.filename() == driver->library.filename() ||
          real_path(loaded) == real_path(library))
        continue;
      if (works(with_preloaded(options, {library})))
        return ShadowedLibrary{driver, real_path(library.parent_path()) / library.filename(), earlier,
                               loaded};
    }
  }
  return std::nullopt;
}

}  // namespace clb
