#include "ops/proof/proof.hpp"

#include "base/error.hpp"
#include "icd/vendors.hpp"
#include "ops/environment/variables.hpp"
#include "ops/locate/permissions.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"
#include "plan/origin.hpp"
#include "store/entries.hpp"
#include "verify/conformance.hpp"
#include "verify/probe_environment.hpp"

namespace clb {

const Platform* platform_of(const Component& component, const InstallLayout& layout,
                            const Enumeration& enumeration) {
  const auto library = Origin::of(component).library(component, layout);
  for (const auto& platform : enumeration.platforms) {
    if (platform.library == library) return &platform;
  }
  // A runtime may keep its functions in another library than the one that it registers.
  const fs::path store = fs::weakly_canonical(layout.prefix.store());
  for (const auto& platform : enumeration.platforms) {
    const bool could_be_ours = is_within(platform.library, store) == (library && is_within(*library, store));
    if (platform.name == component.platform && could_be_ours) return &platform;
  }
  return nullptr;
}

bool has_our_compiler(const Component& component, const InstallLayout& layout) {
  const auto manifest = entry_manifest(layout.prefix, component.entry);
  return manifest && has_our_compiler(*manifest);
}

Proof::Proof(const InstallLayout& layout, const Generation& from, const Switch& transition,
             Reporter& reporter)
    : layout_(layout),
      from_(from),
      target_(transition.target),
      may_come_first_(transition.may_come_first),
      reporter_(reporter) {
  for (const auto& component : target_.components) {
    const Component* before = from.find(component.name);
    if (before == nullptr || *before != component || target_.number == from.number)
      (component.is_runtime() ? new_runtimes_ : new_kits_).push_back(component);
  }
  if (new_runtimes_.empty() && new_kits_.empty()) return;
  const fs::path records = layout.prefix.records();
  scratch_.emplace(has_space_for_kernels(records) ? records : scratch_folder(), Prefix::kScratchPrefix);
}

ProbeOptions Proof::options_for(const fs::path& vendors) const {
  ProbeOptions options{.environment = neutral_environment(vendors, layout_.is_user_install()),
                       .scratch = scratch_->path()};
  add_what_runtimes_need(options.environment, layout_, target_);
  return options;
}

const Platform& Proof::prove(const Component& component, const ProbeOptions& options,
                             const Enumeration& enumeration, const char* setting) const {
  const auto failed = [&](const ProbeFailure& failure) {
    Error error("{} failed {}, {}", component.label(), setting, failure.text());
    if (!path_exists("/sys/devices/system/cpu"))
      error.hints.emplace_back("/sys is not mounted, and runtimes read the CPUs and memory there; mount it");
    return std::move(error).quoting(failure.log);
  };
  if (enumeration.failure) throw failed(*enumeration.failure);
  const Platform* platform = platform_of(component, layout_, enumeration);
  if (platform == nullptr) {
    throw failed({Stage::platform, "the loader does not list it",
                  load_library(options, Origin::of(component).library_name(component, layout_)).problem()});
  }
  if (platform->devices.empty()) throw failed({Stage::device, "its platform has no device"});
  if (const auto failure = run_kernel(options, *platform, platform->cpu_or_first_device()))
    throw failed(*failure);
  return *platform;
}

void Proof::prove_known_answers(const Component& component, const ProbeOptions& options,
                                const Platform& platform) const {
  const bool ours = has_our_compiler(component, layout_);
  for (const auto& result : check_known_answers(options, platform, platform.cpu_or_first_device(),
                                                Thoroughness::one_kernel_a_kind)) {
    if (!result.failure) continue;
    if (ours) {
      throw Error("{} failed a known answer, {}", component.label(), result.failure->text())
          .quoting(result.failure->log);
    }
    reporter_.warn(fmt::format("on {}, {}", component.label(), result.failure->message));
  }
}

void Proof::refuse_damaged(const Component& component) const {
  const Strings damage = entry_damage(layout_.prefix, component.entry, CheckDepth::sizes);
  if (!damage.empty()) {
    throw Error("the build {} is damaged: {}", component.entry, listing(damage, 3))
        .hint("to get it again: clbootstrap install {}", install_operands(component));
  }
}

void Proof::prove_loader(const Component& loader) const {
  const TempFolder no_vendors(scratch_->path(), "vendors-");
  ProbeOptions options = options_for(no_vendors.path());
  put_sdk_loader_first(options.environment, layout_, target_);
  const Enumeration enumeration = enumerate_platforms(options);
  if (enumeration.failure)
    throw Error("the loader of {} failed {}", loader.label(), enumeration.failure->text())
        .quoting(enumeration.failure->log);
  if (enumeration.loader != real_path(layout_.prefix.library_of(loader)))
    throw Error("a program that was pointed at the loader of {} took {}", loader.label(),
                enumeration.loader.string());
}

void Proof::prove_with_sdk_loader() const {
  const Component* loader = target_.loader();
  if (loader == nullptr) return;
  const auto runtimes = has(new_kits_, *loader) ? target_.runtimes() : new_runtimes_;
  if (runtimes.empty()) return;
  reporter_.step("Running a kernel through the loader of " + loader->label());
  ProbeOptions options = options_for(layout_.prefix.private_vendors());
  put_sdk_loader_first(options.environment, layout_, target_);
  const Enumeration enumeration = enumerate_platforms(options);
  for (const auto& component : runtimes) prove(component, options, enumeration, "under that loader");
}

void Proof::prove_in_private(const Component& component) const {
  refuse_damaged(component);
  reporter_.step(fmt::format("Running a kernel on {}, in private", component.label()));
  const TempFolder vendors(scratch_->path(), "vendors-");
  write_file(vendors.path() / managed_icd_name(component.name),
             icd_bytes_for(layout_.prefix.library_of(component)));
  const ProbeOptions options = options_for(vendors.path());
  const Enumeration enumeration = enumerate_platforms(options);
  prove_known_answers(component, options, prove(component, options, enumeration, "its first test"));
}

void Proof::note_working_devices() {
  const auto overrides = target_.overrides();
  std::vector<fs::path> staying;
  for (const auto& registration : read_registrations(layout_.vendors)) {
    const auto is_its_file = [&](const Component& component) {
      const Component* before = from_.find(component.name);
      return registration.file == layout_.registration_of(component) ||
             (before != nullptr && registration.file == layout_.registration_of(*before));
    };
    const bool leaving = std::ranges::any_of(from_.runtimes(), [&](const Component& component) {
      return target_.find(component.name) == nullptr &&
             registration.file == layout_.registration_of(component);
    });
    if (!leaving && !overrides.contains(registration.file) &&
        std::none_of(new_runtimes_.begin(), new_runtimes_.end(), is_its_file)) {
      staying.push_back(registration.file);
    }
  }
  if (staying.empty()) return;

  reporter_.step("Noting which other devices work now");
  const TempFolder vendors(scratch_->path(), "vendors-");
  link_registrations(vendors.path(), staying);
  const ProbeOptions options = options_for(vendors.path());
  for (const auto& platform : enumerate_platforms(options).platforms) {
    for (const auto& device : platform.devices) {
      if (!run_kernel(options, platform, device))
        other_devices_.push_back({platform.library, platform.name, device.index, device.name});
    }
  }
  const ProbeOptions as_it_is = options_for(layout_.vendors);
  orders_before_ = platform_orders(enumerate_platforms(as_it_is), as_it_is);
}

void Proof::before_switch() {
  for (const auto& kit : new_kits_) {
    if (kit.is_in_store()) refuse_damaged(kit);
    if (kit.is_loader()) prove_loader(kit);
  }
  if (new_runtimes_.empty()) return;
  refuse_unreadable_install(layout_);
  for (const auto& component : new_runtimes_) {
    if (component.is_in_store()) prove_in_private(component);
  }
  note_working_devices();
}

// Our runtime may displace another copy of the same runtime, or another build of ours.
void Proof::refuse_displacement(const OrderChange& change, const Enumeration& enumeration) const {
  const auto candidate = std::ranges::find_if(new_runtimes_, [&](const Component& component) {
    const Platform* platform = platform_of(component, layout_, enumeration);
    return platform != nullptr && is_same_platform(*platform, change.ahead);
  });
  if (candidate == new_runtimes_.end() ||
      is_within(change.behind.library, real_path(layout_.prefix.store())) ||
      Registration{.library = change.behind.library}.is_runtime(candidate->library_prefix)) {
    return;
  }
  throw Error("{} cannot be registered after the other vendors in {}: {}", candidate->label(),
              layout_.vendors.string(), change.as_first_platform())
      .hint(
          "to leave other programs as they are: clbootstrap install {} --user, then clbootstrap run -- "
          "PROGRAM",
          candidate->recipe())
      .hint(
          "to register it all the same, run this again with --allow-first; a finished build is not repeated");
}

void Proof::check_first_platform(const Enumeration& enumeration, const ProbeOptions& options) const {
  if (may_come_first_) return;
  const std::vector<PlatformOrder> orders = platform_orders(enumeration, options);
  for (std::size_t rule = 0; rule < orders.size(); ++rule) {
    if (const auto change = change_of_first(orders_before_.at(rule), orders[rule]))
      refuse_displacement(*change, enumeration);
  }
  // This switch has displaced nobody's first platform, but it could not fix the existing order either.
  if (const auto order = ahead_of_hardware(orders, layout_.prefix.store())) {
    reporter_.warn(fmt::format(
        "with {}, programs get {} before {}, and no name in {} changes that.\n"
        "To give them that device first: uninstall, install again with --user, and start the programs that "
        "need the CPU with clbootstrap run",
        order->loaders, order->ahead.name, order->behind.name, layout_.vendors.string()));
  }
}

// These run as the caller, as they did before the switch, since a GPU may be closed to other users.
void Proof::check_other_devices(const Enumeration& enumeration, const ProbeOptions& options) const {
  for (const auto& working : other_devices_) {
    const auto platform =
        std::find_if(enumeration.platforms.begin(), enumeration.platforms.end(), [&](const Platform& listed) {
          return listed.library == working.library && listed.name == working.platform &&
                 working.index < listed.devices.size();
        });
    const auto failure = platform == enumeration.platforms.end()
                             ? ProbeFailure{Stage::device, "it is no longer listed"}
                             : run_kernel(options, *platform, platform->devices[working.index]);
    if (!failure) continue;
    throw Error("{} on the platform {} worked before, but beside {} it fails {}", working.name,
                working.platform, new_runtimes_.front().label(), failure->text())
        .quoting(failure->log)
        .hint("to keep the two apart: clbootstrap install {} --user, then clbootstrap run -- PROGRAM",
              new_runtimes_.front().name);
  }
}

void Proof::after_switch() const {
  const ProbeOptions as_caller = orders_before_.empty() ? ProbeOptions{} : options_for(layout_.vendors);
  const Enumeration beside_others = orders_before_.empty() ? Enumeration{} : enumerate_platforms(as_caller);
  // The order is checked before any kernel runs, since programs that start meanwhile already get the new
  // order.
  if (!orders_before_.empty()) check_first_platform(beside_others, as_caller);
  prove_with_sdk_loader();
  if (new_runtimes_.empty()) return;
  ProbeOptions options = options_for(layout_.vendors);
  if (const auto shared = is_root() && is_system_wide(layout_) ? public_scratch_folder() : std::nullopt) {
    options.scratch = *shared;
    options.unprivileged = true;
  }
  reporter_.step(options.unprivileged ? "Running a kernel as an ordinary user's programs will"
                                      : "Running a kernel as programs will");
  const Enumeration enumeration = enumerate_platforms(options);
  try {
    for (const auto& component : new_runtimes_) {
      const Platform& platform =
          prove(component, options, enumeration,
                options.unprivileged ? "once registered, for an ordinary user" : "once registered");
      // A packaged runtime could not be tried before it was registered, so its known answers are checked now.
      if (!component.is_in_store()) prove_known_answers(component, options, platform);
    }
  } catch (Error& error) {
    if (error.kind == ErrorKind::interrupted) throw;
    throw std::move(error).hint("another registration may be to blame: clbootstrap doctor");
  }
  check_other_devices(beside_others, as_caller);
}

}  // namespace clb
