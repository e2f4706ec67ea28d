#include "ops/session/session.hpp"

#include "base/json.hpp"
#include "ops/links/links.hpp"
#include "ops/locate/gather_facts.hpp"
#include "ops/locate/locate.hpp"
#include "ops/session/sudo.hpp"
#include "os/environment.hpp"
#include "os/files.hpp"
#include "plan/image_host.hpp"

namespace clb {
namespace {

// The state and the steps are JSON, which holds only UTF-8.
void refuse_unrecordable(const fs::path& folder, const char* option) {
  if (Json::parse(json_text(folder.string())) == folder.string()) return;
  throw Error("{} has a name that is not UTF-8, and so cannot be recorded", folder.string())
      .hint("choose another folder with {} DIR", option);
}

void refuse_unloadable(const fs::path& prefix) {
  for (const char* word : {"$ORIGIN", "$LIB", "$PLATFORM", "${ORIGIN}", "${LIB}", "${PLATFORM}"}) {
    if (!contains(prefix.string(), word)) continue;
    throw Error("{} has {} in its path, which the dynamic linker would replace", prefix.string(), word)
        .hint("choose another folder with --prefix DIR");
  }
}

}  // namespace

Session::Session(InstallLayout layout, SessionOptions options, Reporter& reporter)
    : layout_(std::move(layout)),
      options_(std::move(options)),
      reporter_(reporter),
      packages_(host_package_manager(options_.offline, reporter)),
      through_sudo_(!layout_.is_user_install() && !is_root() &&
                    (write_errno(layout_.prefix.records()) != 0 || write_errno(layout_.vendors) != 0)) {
  refuse_untrusted_install(layout_);
  refuse_unloadable(layout_.prefix.root());
  refuse_unrecordable(layout_.prefix.root(), "--prefix");
  refuse_unrecordable(layout_.vendors, "--vendors-dir");
  if (through_sudo_) refuse_unrecordable(layout_.cache, "--cache-dir");
  const bool unfinished = path_exists(layout_.prefix.journal_file());
  if (options_.dry_run) {
    if (unfinished)
      reporter.warn("another run is at work or was cut off; a real run would settle that first");
  } else if (through_sudo_) {
    if (unfinished) perform(Recover{});
    update_links(layout_, reporter_);
  } else if (unfinished || write_errno(layout_.prefix.records()) == 0) {
    executor_.emplace(layout_, packages_.get(), reporter_);
  }
  fingerprint_ = state().fingerprint();
}

HostFacts Session::facts() const {
  HostFacts facts = gather_facts(layout_, packages_.get(), reporter_);
  if (layout_.is_user_install()) {
    facts.package_restriction = PackageRestriction::user_install;
  } else if (facts.distribution.image_based) {
    facts.package_restriction = PackageRestriction::read_only_image;
  } else if (!is_root() && !through_sudo_) {
    // Installing packages would have root keep its records in a folder that this user can write to.
    facts.package_restriction = PackageRestriction::writable_prefix;
  }
  return facts;
}

void Session::require_privilege() {
  if (through_sudo_) return perform(Recover{});
  refuse_unwritable_install(layout_);
}

void Session::perform(Step step) {
  if (auto* transition = std::get_if<Switch>(&step)) transition->may_come_first = options_.allow_first;
  if (!through_sudo_) {
    refuse_unwritable_install(layout_);
    fingerprint_ = executor_.value().perform(step, fingerprint_);
    return;
  }
  fingerprint_ =
      perform_through_sudo({layout_, options_.offline, step, fingerprint_}, options_.step_options, reporter_);
  // The step may have changed the installed packages.
  if (packages_) packages_->forget_inventory();
  // Root does not know of this user's own links.
  update_links(layout_, reporter_);
}

}  // namespace clb
