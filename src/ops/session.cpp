#include "ops/session.hpp"

#include "ops/facts.hpp"
#include "ops/sudo.hpp"
#include "os/environment.hpp"
#include "os/files.hpp"
#include "plan/image_host.hpp"

namespace clb {

Session::Session(Site site, SessionOptions options, Reporter& reporter)
    : site_(std::move(site)),
      options_(std::move(options)),
      reporter_(reporter),
      packages_(host_package_manager(options_.offline, reporter)),
      through_sudo_(!site_.user_scope && !is_root() &&
                    (write_obstacle(site_.prefix.records()) != 0 || write_obstacle(site_.vendors) != 0)) {
  const bool unfinished = path_exists(site_.prefix.journal_file());
  if (options_.dry_run) {
    if (unfinished)
      reporter.warn("another run is at work or was cut off; a real run would settle that first");
  } else if (through_sudo_) {
    if (unfinished) perform(Recover{});
  } else if (unfinished || write_obstacle(site_.prefix.records()) == 0) {
    executor_.emplace(site_, packages_.get(), reporter_);
  }
}

HostFacts Session::facts() const {
  HostFacts facts = gather_facts(site_, packages_.get(), reporter_);
  if (site_.user_scope) {
    facts.packages_barred_by = "--user";
  } else if (facts.distribution.image_based) {
    facts.packages_barred_by = kBarredByImage;
  } else if (!is_root() && !through_sudo_) {
    // Root is not asked to keep its records in a folder that this user can write to.
    facts.packages_barred_by = "a prefix that is not root's";
  }
  return facts;
}

void Session::require_privilege() {
  if (through_sudo_) return perform(Recover{});
  refuse_unwritable_site(site_);
}

void Session::perform(const Step& step) {
  if (!through_sudo_) {
    refuse_unwritable_site(site_);
    return executor_.value().perform(step);
  }
  perform_through_sudo({site_, options_.offline, step}, options_.output_options, reporter_);
  // What it knew of the installed packages is out of date.
  if (packages_) packages_->forget_inventory();
}

}  // namespace clb
