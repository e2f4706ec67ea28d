#include "ops/locate/permissions.hpp"

#include "base/error.hpp"
#include "icd/vendors.hpp"
#include "os/access.hpp"
#include "os/environment.hpp"

namespace clb {

bool is_system_wide(const InstallLayout& layout) {
  return !layout.is_user_install() &&
         (layout.vendors == kSystemVendorsFolder || (is_root() && !find_access_denial(layout.vendors)));
}

void refuse_unreadable_install(const InstallLayout& layout) {
  if (!is_system_wide(layout)) return;
  for (const auto& path : {layout.prefix.store() / "entry", layout.vendors}) {
    const auto denial = find_access_denial(path);
    if (!denial) continue;
    Error error("ordinary users could not load a runtime from {}, since {} has {}",
                (path == layout.vendors ? path : layout.prefix.root()).string(), denial->path.string(),
                mode_and_owner(denial->path));
    if (path != layout.vendors)
      error.hints.emplace_back("choose another --prefix, or install for yourself alone with --user");
    throw std::move(error).hint("to open it: {}{}", is_root() && !variable("SUDO_UID") ? "" : "sudo ",
                                shell_command({"chmod", "go+rx", denial->path}));
  }
}

}  // namespace clb
