#include "plan/origins/origins.hpp"

namespace clb {

const std::vector<const Origin*>& all_origins() {
  static const std::vector<const Origin*> origins{&source_origin(), &channel_origin(), &distro_origin()};
  return origins;
}

}  // namespace clb
