#pragma once

#include <vector>

#include "os/environment.hpp"
#include "os/temp_folder.hpp"

namespace clb {

// Puts libraries in front of an environment's LD_PRELOAD, for as long as this lives. That variable cannot
// quote a space or a colon, so the folder of such a library is reached through a link.
class Preload {
 public:
  Preload(const std::vector<fs::path>& libraries, Environment& environment);

 private:
  std::optional<TempFolder> links_;
};

}  // namespace clb
