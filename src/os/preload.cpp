#include "os/preload.hpp"

namespace clb {

Preload::Preload(const std::vector<fs::path>& libraries, Environment& environment) {
  if (libraries.empty()) return;
  Strings names;
  for (fs::path library : libraries) {
    if (library.string().find_first_of(" :") != std::string::npos) {
      if (!links_) links_.emplace();
      const fs::path link = links_->path() / std::to_string(names.size());
      fs::create_symlink(library.parent_path(), link);
      library = link / library.filename();
    }
    names.push_back(library);
  }
  names.push_back(environment["LD_PRELOAD"]);
  environment["LD_PRELOAD"] = trim(join(names, " "));
}

}  // namespace clb
