#include "ops/locate/locate.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "base/error.hpp"
#include "icd/vendors.hpp"
#include "os/environment.hpp"
#include "os/files.hpp"
#include "os/trust.hpp"

namespace clb {
namespace {

fs::path absolute_folder(const fs::path& path) {
  const fs::path normal = fs::absolute(path).lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

// The XDG specification says to ignore a relative path.
std::optional<fs::path> xdg_folder(const char* name, const char* below_home) {
  if (const auto value = variable(name); value && value->starts_with('/'))
    return absolute_folder(*value) / "clbootstrap";
  if (const auto home = variable("HOME")) return absolute_folder(*home) / below_home / "clbootstrap";
  return std::nullopt;
}

Prefix choose_prefix(const LayoutOptions& options) {
  if (!options.prefix.empty()) return Prefix(absolute_folder(options.prefix));
  Prefix system("/opt/clbootstrap");
  const auto own = xdg_folder("XDG_DATA_HOME", ".local/share");
  if (options.scope == Scope::user) {
    if (!own)
      throw Error("--user needs HOME or XDG_DATA_HOME to be set").hint("or name a folder with --prefix DIR");
    return Prefix(*own);
  }
  // The owner is checked too, since under sudo HOME may still be the caller's.
  struct stat state {};
  const bool only_user_install = own && stat(Prefix(*own).state_file().c_str(), &state) == 0 &&
                                 state.st_uid == geteuid() && !system.has_state();
  return !options.scope && only_user_install ? Prefix(*own) : system;
}

fs::path choose_cache(const LayoutOptions& options, const InstallLayout& layout) {
  if (!options.cache.empty()) return absolute_folder(options.cache);
  const auto own =
      is_root() && !layout.is_user_install() ? std::nullopt : xdg_folder("XDG_CACHE_HOME", ".cache");
  return own.value_or("/var/cache/clbootstrap");
}

// The prefix may be shared with other software, whose files are no concern of ours.
void refuse_untrusted_prefix(const Prefix& prefix) {
  refuse_untrusted_folder(prefix.root(), kPrefixRole,
                          {prefix.records(), prefix.store(), prefix.private_vendors()});
}

}  // namespace

void refuse_untrusted_install(const InstallLayout& layout) {
  refuse_untrusted_prefix(layout.prefix);
  refuse_untrusted_folder(layout.vendors, kVendorsRole);
}

InstallLayout locate_install(const LayoutOptions& options) {
  InstallLayout layout{.prefix = choose_prefix(options)};
  if (path_exists(layout.prefix.records()) || path_exists(layout.prefix.store()))
    refuse_untrusted_prefix(layout.prefix);
  const State state = layout.prefix.read_state();
  const bool installed = !state.vendors_folder.empty();
  const Scope recorded = state.user_scope ? Scope::user : Scope::system;
  layout.scope = installed ? recorded : options.scope.value_or(Scope::system);
  if (options.scope && *options.scope != layout.scope) {
    throw Error("{} holds a {} install", layout.prefix.root().string(),
                layout.is_user_install() ? "--user" : "--system")
        .hint("leave out {}, or choose another --prefix", layout.is_user_install() ? "--system" : "--user")
        .of_kind(ErrorKind::usage);
  }

  layout.vendors = !options.vendors.empty()   ? absolute_folder(options.vendors)
                   : installed                ? fs::path(state.vendors_folder)
                   : layout.is_user_install() ? layout.prefix.private_vendors()
                                              : fs::path(kSystemVendorsFolder);
  if (installed && layout.vendors != state.vendors_folder &&
      (!state.active().empty() || layout.prefix.read_journal())) {
    throw Error("the install in {} is registered in {}, not in {}", layout.prefix.root().string(),
                state.vendors_folder, layout.vendors.string())
        .hint("leave out --vendors-dir, or uninstall first")
        .of_kind(ErrorKind::usage);
  }
  // The system's folder is exempt: all of root's programs load from it anyway, and `doctor` has to examine
  // it.
  if (installed && layout.vendors != kSystemVendorsFolder)
    refuse_untrusted_folder(layout.vendors, kVendorsRole);
  layout.cache = choose_cache(options, layout);
  return layout;
}

std::optional<fs::path> user_state_folder() {
  return xdg_folder("XDG_STATE_HOME", ".local/state");
}

void save_state(const InstallLayout& layout, State& state) {
  state.user_scope = layout.is_user_install();
  state.vendors_folder = layout.vendors;
  layout.prefix.write_state(state);
}

}  // namespace clb
