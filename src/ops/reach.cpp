#include "ops/reach.hpp"

#include "base/error.hpp"
#include "icd/vendors.hpp"
#include "os/access.hpp"
#include "os/environment.hpp"

namespace clb {

bool is_for_everyone(const Site& site) {
  return !site.is_user_install() &&
         (site.vendors == kSystemVendorsFolder || (is_root() && !barrier_to(site.vendors)));
}

void refuse_closed_site(const Site& site) {
  if (!is_for_everyone(site)) return;
  for (const auto& path : {site.prefix.store() / "entry", site.vendors}) {
    const auto barrier = barrier_to(path);
    if (!barrier) continue;
    Error error("ordinary users could not load a runtime from {}, since {} has {}",
                (path == site.vendors ? path : site.prefix.root()).string(), barrier->path.string(),
                mode_and_owner(barrier->path));
    if (path != site.vendors)
      error.hints.emplace_back("choose another --prefix, or install for yourself alone with --user");
    throw std::move(error).hint("to open it: {}{}", is_root() && !variable("SUDO_UID") ? "" : "sudo ",
                                shell_command({"chmod", "go+rx", barrier->path}));
  }
}

}  // namespace clb
