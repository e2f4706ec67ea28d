#include "ops/locate.hpp"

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

Prefix choose_prefix(const SiteOptions& options) {
  if (!options.prefix.empty()) return Prefix(absolute_folder(options.prefix));
  Prefix system("/opt/clbootstrap");
  const auto own = xdg_folder("XDG_DATA_HOME", ".local/share");
  if (options.scope == Scope::user) {
    if (!own)
      throw Error("--user needs HOME or XDG_DATA_HOME to be set").hint("or name a folder with --prefix DIR");
    return Prefix(*own);
  }
  // By owner too: under sudo, HOME may still be the caller's.
  struct stat state {};
  const bool only_own = own && stat(Prefix(*own).state_file().c_str(), &state) == 0 &&
                        state.st_uid == geteuid() && !system.has_state();
  return !options.scope && only_own ? Prefix(*own) : system;
}

fs::path choose_cache(const SiteOptions& options, const Site& site) {
  if (!options.cache.empty()) return absolute_folder(options.cache);
  const auto own =
      is_root() && !site.is_user_install() ? std::nullopt : xdg_folder("XDG_CACHE_HOME", ".cache");
  return own.value_or("/var/cache/clbootstrap");
}

// The prefix may be shared with other software, whose files are no concern of ours.
void refuse_untrusted_prefix(const Prefix& prefix) {
  refuse_untrusted_folder(prefix.root(), kPrefixRole,
                          {prefix.records(), prefix.store(), prefix.own_vendors()});
}

}  // namespace

void refuse_untrusted_site(const Site& site) {
  refuse_untrusted_prefix(site.prefix);
  refuse_untrusted_folder(site.vendors, kVendorsRole);
}

Site locate_site(const SiteOptions& options) {
  Site site{.prefix = choose_prefix(options)};
  if (path_exists(site.prefix.records()) || path_exists(site.prefix.store()))
    refuse_untrusted_prefix(site.prefix);
  const State state = site.prefix.read_state();
  const bool installed = !state.vendors_folder.empty();
  const Scope recorded = state.user_scope ? Scope::user : Scope::system;
  site.scope = installed ? recorded : options.scope.value_or(Scope::system);
  if (options.scope && *options.scope != site.scope) {
    throw Error("{} holds a {} install", site.prefix.root().string(),
                site.is_user_install() ? "--user" : "--system")
        .hint("leave out {}, or choose another --prefix", site.is_user_install() ? "--system" : "--user")
        .of_kind(ErrorKind::usage);
  }

  site.vendors = !options.vendors.empty() ? absolute_folder(options.vendors)
                 : installed              ? fs::path(state.vendors_folder)
                 : site.is_user_install() ? site.prefix.own_vendors()
                                          : fs::path(kSystemVendorsFolder);
  if (installed && site.vendors != state.vendors_folder &&
      (!state.active().empty() || site.prefix.read_journal())) {
    throw Error("the install in {} is registered in {}, not in {}", site.prefix.root().string(),
                state.vendors_folder, site.vendors.string())
        .hint("leave out --vendors-dir, or uninstall first")
        .of_kind(ErrorKind::usage);
  }
  // The system's folder is what every program of root's loads anyway, and `doctor` has to look at it.
  if (installed && site.vendors != kSystemVendorsFolder) refuse_untrusted_folder(site.vendors, kVendorsRole);
  site.cache = choose_cache(options, site);
  return site;
}

std::optional<fs::path> user_state_folder() {
  return xdg_folder("XDG_STATE_HOME", ".local/state");
}

void save_state(const Site& site, State& state) {
  state.user_scope = site.is_user_install();
  state.vendors_folder = site.vendors;
  site.prefix.write_state(state);
}

}  // namespace clb
