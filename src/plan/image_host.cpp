#include "plan/image_host.hpp"

#include "plan/facts.hpp"

namespace clb {

Error with_image_hints(Error error, const Strings& missing) {
  return std::move(error)
      .hint(
          "packages belong in this host's image: add them to its Containerfile, or reboot after "
          "`rpm-ostree install {}`",
          missing.empty() ? "PACKAGE..." : shell_command(missing))
      .hint(
          "or build in a container of the same release (`toolbox enter`), `clbootstrap export` there, and "
          "`clbootstrap import` here");
}

Error cannot_install_into_image(const Strings& missing) {
  return with_image_hints(Error("{} cannot be installed into {}", listing(missing, 5),
                                spelling(PackageRestriction::read_only_image)),
                          missing);
}

}  // namespace clb
