#include "doctor/check_context.hpp"

#include "doctor/advice.hpp"
#include "doctor/ownership.hpp"
#include "icd/vendors.hpp"
#include "os/paths.hpp"
#include "plan/origin.hpp"

namespace clb {

std::string Driver::label() const {
  return fmt::format("{} ({})", kind != nullptr ? kind->title : fs::path(name).filename().string(),
                     source.origin());
}

const KnownRuntime* recognise_runtime(const fs::path& name, const fs::path& library) {
  const KnownRuntime* by_name = known_runtimes().recognise(name.filename());
  return by_name != nullptr ? by_name : known_runtimes().recognise(library.filename());
}

CheckContext::CheckContext(const DiagnosisTarget& diagnosed, Reporter& progress)
    : target(diagnosed), reporter(progress), environment(diagnosed.options.environment) {}

bool CheckContext::blames(const std::string& culprit) const {
  return std::ranges::count(findings, culprit, &Finding::culprit) > 0;
}

bool CheckContext::has_error() const {
  return std::ranges::count(findings, Severity::error, &Finding::severity) > 0;
}

const Enumeration& CheckContext::enumeration() {
  // There is no need to wait for a hang once more.
  if (!enumeration_)
    enumeration_ = loader.empty() || listing_hangs ? Enumeration{} : enumerate_platforms(target.options);
  return *enumeration_;
}

std::size_t CheckContext::working_devices() const {
  std::size_t count = 0;
  for (const auto& driver : drivers) count += Enumeration{.platforms = driver.working}.device_count();
  return count;
}

ProbeOptions CheckContext::options_with(Environment variables) const {
  return {.environment = std::move(variables),
          .timeout = target.options.timeout,
          .preloaded = loader_replaced ? std::vector{loader} : target.options.preloaded};
}

Strings CheckContext::blame_variables(const Experiment& works) {
  const auto works_without = [&](const Strings& names) {
    Environment trial = environment;
    for (const auto& name : names) trial.erase(name);
    trial.emplace("PATH", kSystemPath);
    return works(options_with(trial));
  };
  Strings suspects;
  for (const auto& entry : environment) suspects.push_back(entry.first);
  for (const auto& runtime : known_runtimes().runtimes) std::erase(suspects, runtime.enable.variable);
  // The driver may be found only through LD_LIBRARY_PATH, and be broken by another variable.
  if (!works_without(suspects) && (std::erase(suspects, "LD_LIBRARY_PATH") == 0 || !works_without(suspects)))
    return {};

  // This is a bisection. The experiment works once all `culprits` and `suspects` are unset, and each round
  // finds the last suspect that has to be unset.
  Strings culprits;
  while (!suspects.empty() && (culprits.empty() || !works_without(culprits))) {
    const auto last =
        std::partition_point(suspects.begin(), suspects.end() - 1, [&](const std::string& name) {
          Strings removed(suspects.begin(), std::ranges::find(suspects, name) + 1);
          append_new(removed, culprits);
          return !works_without(removed);
        });
    culprits.push_back(*last);
    suspects.erase(last, suspects.end());
  }
  for (const auto& name : culprits) environment.erase(name);
  environment.emplace("PATH", kSystemPath);
  return culprits;
}

std::optional<Repair> CheckContext::repair_icd(const fs::path& file,
                                               const std::optional<std::string>& library) const {
  if (!target.layout || target.layout->is_user_install() ||
      real_path(file.parent_path()) != real_path(target.layout->vendors)) {
    return std::nullopt;
  }
  if (has_managed_icd_name(file)) return std::nullopt;
  IcdOverride wanted{.file = target.layout->vendors / file.filename(),
                     .owner = package_owning(file, target.packages)};
  if (library) wanted.bytes = icd_bytes_for(*library);
  // The state is JSON, which holds only UTF-8.
  const std::string stored = wanted.file + wanted.bytes.value_or("");
  if (Json::parse(json_text(stored)) != stored) return std::nullopt;
  return Repair{.icd = wanted};
}

void CheckContext::withdraw_repair(const fs::path& file) {
  for (auto& finding : findings) {
    if (finding.culprit == file && finding.repair && finding.repair->icd) finding.repair.reset();
  }
}

const Component* CheckContext::installed_component(const fs::path& library) const {
  for (const auto& component : target.generation.components) {
    if (component.is_in_store() && real_path(target.layout->prefix.library_of(component)) == library)
      return &component;
  }
  return nullptr;
}

bool CheckContext::is_private_vendors_folder(const fs::path& folder) const {
  return target.layout && real_path(folder) == real_path(target.layout->prefix.private_vendors());
}

std::string CheckContext::install_command(const Strings& needs) const {
  if (target.packages == nullptr || needs.empty()) return "";
  return target.packages->install_command(Inventory{}.missing(needs));
}

std::string CheckContext::reinstall_command(const Driver& driver, const fs::path& damaged) const {
  std::string package = package_owning(damaged, target.packages);
  if (const Component* own = installed_component(driver.library); own != nullptr && package.empty())
    return fmt::format("{} install {} --rebuild", target.command, install_operands(*own));
  for (const auto& file : {driver.library, driver.source.icd}) {
    if (package.empty()) package = package_owning(file, target.packages);
  }
  if (package.empty() || remedies().reinstall.empty()) return "";
  return privileged(remedies().reinstall + " " + shell_quote(package));
}

std::string CheckContext::reinstall_or_disable_command(const Driver& driver) const {
  const std::string reinstall = reinstall_command(driver);
  return reinstall.empty() ? disable_command(driver.source) : reinstall;
}

Remedies CheckContext::remedies() const {
  return distribution.family ? distribution.family->remedies : Remedies{};
}

const LoaderPackage* CheckContext::loader_package() const {
  if (target.packages == nullptr || !distribution.family) return nullptr;
  for (const auto& candidate : distribution.family->loaders) {
    if (target.packages->inventory().provider_of(candidate.package)) return &candidate;
  }
  return &distribution.family->loaders.front();
}

}  // namespace clb
