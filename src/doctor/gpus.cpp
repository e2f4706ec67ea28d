#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include "doctor/checks.hpp"
#include "doctor/ownership.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"

namespace clb {
namespace {

// Returns the first GPU of each PCI vendor, keyed by a vendor id such as "0x10de".
std::map<std::string, fs::path> pci_gpus() {
  std::map<std::string, fs::path> gpus;
  for (const auto& device : list_folder("/sys/bus/pci/devices")) {
    if (try_read_file(device / "class").value_or("").starts_with("0x03"))
      gpus.emplace(trim(try_read_file(device / "vendor").value_or("")), device);
  }
  return gpus;
}

bool is_listed_in_group(const std::string& user, gid_t id) {
  const group* found = getgrgid(id);
  if (found == nullptr) return false;
  for (char** member = found->gr_mem; *member != nullptr; ++member) {
    if (user == *member) return true;
  }
  return false;
}

Finding closed_node_finding(const Driver& driver, const fs::path& node) {
  struct stat status {};
  stat(node.c_str(), &status);
  const std::string name = name_of_user(geteuid());
  const std::string group_name = name_of_group(status.st_gid);
  Finding finding{"gpu-no-access", Severity::error_if_nothing_works, node,
                  fmt::format("{} has no device: {} cannot open {} ({}).", driver.label(), name,
                              node.string(), mode_and_owner(node))};
  if (status.st_gid == 0 || (status.st_mode & S_IWGRP) == 0) {
    finding.fix = privileged(shell_command({"chmod", "a+rw", node}));
  } else if (is_listed_in_group(name, status.st_gid)) {
    finding.message += fmt::format(" This session began before {} joined the group {}.", name, group_name);
    finding.fix = shell_command({"newgrp", group_name});
  } else {
    finding.message += fmt::format(" That takes the group {}, and then a new login.", group_name);
    finding.fix = privileged(shell_command({"usermod", "-aG", group_name, name}));
  }
  return finding;
}

// Explains why a GPU's driver has no device, if no finding does so yet.
void explain_idle_driver(CheckContext& context, const Driver& driver, bool has_unserved_card) {
  const KnownRuntime& kind = *driver.kind;
  const std::vector<fs::path> nodes = matching_paths(kind.nodes);
  for (const auto& node : nodes) {
    if (access(node.c_str(), R_OK | W_OK) == 0) continue;
    if (!context.blames(node)) context.report(closed_node_finding(driver, node));
    return;
  }
  const bool has_hardware = has_unserved_card || (kind.pci_vendors.empty() && !nodes.empty());
  if (has_hardware && !kind.needed_node.empty() && !path_exists(kind.needed_node)) {
    context.report({"gpu-node-missing", Severity::error_if_nothing_works, kind.needed_node,
                    fmt::format("{} has no device: {} does not exist. A container has to be given it.",
                                driver.label(), kind.needed_node),
                    privileged(kind.needed_node_command)});
  } else if (!kind.enable.variable.empty() && !context.environment.contains(kind.enable.variable)) {
    context.report(
        {"runtime-not-enabled", has_unserved_card ? Severity::error_if_nothing_works : Severity::note,
         kind.enable.variable,
         fmt::format("{} offers no device unless {} is set.", driver.label(), kind.enable.variable),
         fmt::format("export {}={}", kind.enable.variable, kind.enable.value)});
  } else {
    context.report(
        {"runtime-idle", has_unserved_card ? Severity::error_if_nothing_works : Severity::note,
         driver.source.origin(),
         driver.label() + (has_unserved_card
                               ? " finds no device, although a GPU of its maker is here. Its kernel "
                                 "module may be missing, or of another version; or the GPU is too old."
                               : " finds no hardware that it drives. That does no harm."),
         has_unserved_card ? privileged("dmesg --level=err,warn") : ""});
  }
}

void report_bare_gpu(CheckContext& context, const std::string& vendor, const fs::path& card) {
  Strings titles;
  std::string fix;
  for (const auto& kind : known_runtimes().runtimes) {
    if (!has(kind.pci_vendors, vendor)) continue;
    const auto is_it = [&](const Driver& driver) { return driver.kind == &kind; };
    if (std::ranges::any_of(context.drivers, is_it) || std::ranges::any_of(context.unregistered, is_it))
      return;
    titles.push_back(kind.title);
    if (fix.empty() && context.distribution.family &&
        kind.packages.contains(context.distribution.family->name))
      fix = context.install_command({kind.packages.at(context.distribution.family->name)});
  }
  if (titles.empty()) return;
  context.report({"gpu-no-runtime", Severity::note, card,
                  fmt::format("The GPU at PCI address {} has no runtime among these. It needs {}.",
                              card.filename().string(), join(titles, " or ")),
                  fix});
}

}  // namespace

void check_gpus(CheckContext& context) {
  const Enumeration& enumeration = context.enumeration();
  std::map<std::string, fs::path> unserved = pci_gpus();
  Strings types;
  for (const auto& driver : context.drivers) {
    for (const auto& platform : driver.working) {
      for (const auto& device : platform.devices) {
        append_new(types, Strings{device.type});
        if (device.type == "GPU")
          unserved.erase(fmt::format("{:#06x}", device.properties.value("vendor_id", 0U)));
      }
    }
  }
  for (const auto& driver : context.drivers) {
    if (!driver.drives_hardware() || !driver.working.empty() || driver.explained) continue;
    explain_idle_driver(context, driver,
                        std::ranges::any_of(driver.kind->pci_vendors,
                                            [&](const auto& vendor) { return unserved.contains(vendor); }));
  }
  for (const auto& [vendor, card] : unserved) report_bare_gpu(context, vendor, card);
  if (types == Strings{"CPU"} && enumeration.device_count() > 0) {
    context.report(
        {"cpu-only", Severity::note, "CL_DEVICE_TYPE_GPU",
         "Every device is a CPU. A program that asks for CL_DEVICE_TYPE_GPU gets CL_DEVICE_NOT_FOUND; it "
         "should ask for CL_DEVICE_TYPE_ALL."});
  }
}

}  // namespace clb
