// Questions on installed packages go to rpm, which needs no root and no network, and answers alike under dnf
// 4 and 5.
#include "packages/dnf.hpp"

#include <sys/utsname.h>

#include "base/error.hpp"
#include "os/interrupt.hpp"
#include "os/process.hpp"
#include "packages/dnf_output.hpp"
#include "packages/lock_wait.hpp"

namespace clb {
namespace {

Command rpm_family_command(Strings argv, const Strings& more_arguments = {}) {
  argv.insert(argv.end(), more_arguments.begin(), more_arguments.end());
  Strings kept{"http_proxy",  "https_proxy", "ftp_proxy", "all_proxy", "no_proxy",
               "HTTPS_PROXY", "FTP_PROXY",   "ALL_PROXY", "NO_PROXY"};
  // They fill in the $variables of a repository's address.
  for (const auto& entry : current_environment()) {
    if (entry.first.starts_with("DNF_VAR_")) kept.push_back(entry.first);
  }
  return {.argv = std::move(argv), .environment = clean_environment(kept)};
}

std::string native_rpm_architecture() {
  utsname system{};
  uname(&system);
  return system.machine;
}

Error dnf_failure(const std::string& message, const ProcessResult& outcome) {
  const std::string said = outcome.output + "\n" + outcome.errors;
  Error error = Error("{}", message).quoting(dnf_error_excerpt(said));
  if (contains(said, "No match for argument")) {
    error.hints.emplace_back(
        "RHEL, Alma and Rocky keep some of these in the CRB and EPEL repositories, "
        "which are off by default");
  } else if (contains(said, "--allowerasing")) {
    error.hints.emplace_back("clbootstrap never removes a package to make room for another");
  }
  return error;
}

class Dnf final : public PackageManager {
 public:
  Dnf(const fs::path& program, bool offline, Reporter& reporter)
      : program_(program),
        is_dnf5_(fs::canonical(program).filename() == "dnf5"),
        offline_(offline),
        reporter_(reporter) {}

  PackageVersions offers(const Strings& names) override {
    if (names.empty()) return {};
    // One query covers all names, since each query loads the repositories anew. So versions are matched here,
    // not by dnf.
    Strings capabilities;
    for (const auto& name : names) append_new(capabilities, Strings{name.substr(0, name.find(' '))});
    const Inventory offered = inventory_of(parse_rpm_packages(
        run_checked(dnf({"repoquery", "--available", "--latest-limit=1",
                         "--whatprovides=" + join(capabilities, ","), "--queryformat", kDnfPackageFormat})),
        native_));
    PackageVersions versions;
    for (const auto& name : names) {
      if (const auto provider = offered.provider_of(name)) versions[name] = offered.versions.at(*provider);
    }
    return versions;
  }

  std::optional<std::string> owner_of(const fs::path& file) override {
    const Strings owners = ask_rpm("--file", {fs::absolute(file)});
    return owners.empty() ? std::nullopt : std::optional(owners.front());
  }

  Simulation simulate_install(const Strings& names) override {
    const ProcessResult outcome = run(dnf_install({"--assumeno"}, names));
    if (outcome.succeeded()) return {};
    // Declining exits with 1, as failing does. Only a transaction that resolved has a summary.
    const auto transaction = parse_dnf_transaction(outcome.output, native_);
    if (!transaction) throw dnf_failure("dnf cannot install " + listing(names, 5), outcome);
    for (const auto& [verb, harmed] :
         {std::pair{"remove", transaction->removed}, std::pair{"downgrade", transaction->downgraded}}) {
      if (harmed.empty()) continue;
      throw Error("installing {} would {} {}", listing(names, 5), verb, listing(harmed))
          .hint("if you want that, do it first: {}", install_command(names));
    }
    return {.added = transaction->added};
  }

  Simulation simulate_removal(const Strings& names) override {
    Strings removed = inventory().present(names);
    for (std::size_t known = 0; known != removed.size();) {
      known = removed.size();
      for (const auto& broken : broken_by_removing(removed)) append_new(removed, Strings{broken.dependant});
    }
    return {.removed = removed};
  }

  Strings unneeded(const Strings& candidates) override {
    Strings going = inventory().present(candidates);
    while (!going.empty()) {
      Strings capabilities;
      for (const auto& broken : broken_by_removing(going)) append_new(capabilities, broken.capabilities);
      if (capabilities.empty()) break;
      const Strings fewer = without(going, ask_rpm("--whatprovides", capabilities));
      going = fewer == going ? Strings{} : fewer;
    }
    return going;
  }

  Strings automatic(const Strings& names) override {
    const Strings installed = labels_of(names);
    if (installed.empty()) return {};
    return parse_dnf_dependencies(
        run_checked(dnf({"repoquery", "--installed", "--queryformat", kDnfReasonFormat}, installed)),
        native_);
  }

  std::string install_command(const Strings& names) const override {
    return fmt::format("{}dnf install {}", is_root() ? "" : "sudo ", shell_command(names));
  }

  Strings prepare_install(const Strings& names) override {
    wait_for_lock();
    Strings added = simulate_install(names).added;
    reporter_.step("Downloading " + counted(added.size(), "package"));
    const ProcessResult outcome = run_with_details(dnf_install({"--assumeyes", "--downloadonly"}, names));
    if (!outcome.succeeded()) {
      throw dnf_failure(
          fmt::format("dnf cannot download {}{}", listing(names, 5), offline_ ? " with --offline" : ""),
          outcome);
    }
    return added;
  }

  void install(const Strings& names) override {
    reporter_.step("Installing " + listing(names, 4));
    const ProcessResult outcome =
        transact(dnf_install({"--assumeyes"}, names), "install " + listing(names, 5));
    // A host may have told dnf to skip what it cannot install.
    const DeferInterrupts while_asking;
    if (const Strings skipped = inventory().missing(names); !skipped.empty())
      throw dnf_failure("dnf skipped " + listing(skipped, 5), outcome);
  }

  void set_automatic(const Strings& names, bool automatic) override {
    const Strings installed = labels_of(names);
    if (installed.empty()) return;
    wait_for_lock();
    const char* reason = is_dnf5_ ? (automatic ? "dependency" : "user") : (automatic ? "remove" : "install");
    run_checked(dnf({"--assumeyes", "mark", reason}, installed));
  }

  // rpm cannot resume. It works a package at a time, dependencies first, so what is missing can be asked for
  // again.
  void finish_interrupted() override {
    wait_for_lock();
    forget_inventory();
    report_damage();
  }

 protected:
  Inventory read_inventory() override {
    const auto packages = parse_rpm_packages(
        run_checked(rpm_family_command({"rpm", "--query", "--all", "--queryformat", kRpmPackageFormat})),
        native_);
    labels_.clear();
    for (const auto& package : packages) labels_[package.name] = package.label;
    return inventory_of(packages);
  }

  // rpm has no purge: it deletes configuration files that are unchanged, and saves the others.
  void run_removal(const Strings& names, bool /*purge*/) override {
    reporter_.step("Removing " + listing(names, 4));
    transact(dnf({"remove", "--assumeyes", "--setopt=clean_requirements_on_remove=False"}, labels_of(names)),
             "remove " + listing(names, 5));
  }

 private:
  Command dnf(const Strings& arguments, const Strings& names = {}) const {
    Strings argv{program_};
    if (offline_) argv.emplace_back("--cacheonly");
    // dnf.conf could otherwise colour the table, or hide it.
    if (!is_dnf5_) argv.insert(argv.end(), {"--color=never", "--debuglevel=2"});
    argv.insert(argv.end(), arguments.begin(), arguments.end());
    Command command = rpm_family_command(std::move(argv), names);
    // Without a terminal, dnf 5 would fit its table into 80 columns. The second name is from 5.4.4 on.
    for (const char* name : {"FORCE_COLUMNS", "DNF5_FORCE_COLUMNS"})
      command.environment->emplace(name, "300");
    return command;
  }

  Command dnf_install(Strings options, const Strings& names) const {
    options.insert(options.begin(), {"install", "--setopt=install_weak_deps=False"});
    return dnf(options, names);
  }

  Strings labels_of(const Strings& names) {
    Strings labels;
    for (const auto& name : inventory().present(names)) labels.push_back(labels_.at(name));
    return labels;
  }

  // Returns the installed packages that match. rpm fails if any argument has no match, which is no error
  // here.
  Strings ask_rpm(const char* selector, const Strings& arguments) const {
    const ProcessResult outcome = run(rpm_family_command(
        {"rpm", "--query", "--queryformat", kRpmPackageFormat, selector, "--"}, arguments));
    Strings names;
    for (const auto& package : parse_rpm_packages(outcome.output, native_)) names.push_back(package.name);
    return names;
  }

  std::vector<BrokenDependency> broken_by_removing(const Strings& names) {
    const ProcessResult outcome =
        run(rpm_family_command({"rpm", "--erase", "--test", "--"}, labels_of(names)));
    auto broken = parse_rpm_refusal(outcome.errors, native_);
    if (broken.empty() && !outcome.succeeded())
      throw Error("rpm cannot remove {}", listing(names, 5)).quoting(last_lines(outcome.errors, 15));
    return broken;
  }

  void wait_for_lock() {
    const std::string rpm_lock = trim(run_checked(rpm_family_command({"rpm", "--eval", "%{_rpmlock_path}"})));
    wait_for_locks({rpm_lock, "/run/dnf/rpmtransaction.lock", "/var/lib/dnf/system-repo.lock"}, "rpm",
                   reporter_);
  }

  ProcessResult run_with_details(Command command) {
    command.merge_errors = true;
    command.on_line = [&](const std::string& line) {
      // dnf 4 has locks of its own, and waits for them.
      if (line.starts_with("Waiting for process")) return reporter_.note("dnf: " + line);
      reporter_.detail(line);
    };
    return run(command);
  }

  ProcessResult transact(Command command, const std::string& aim) {
    wait_for_lock();
    forget_inventory();
    const PackageVersions before = inventory().versions;
    command.supervision = Supervision::must_finish;
    ProcessResult outcome = run_with_details(std::move(command));
    forget_inventory();
    if (outcome.succeeded()) {
      for (const auto& line : lines(outcome.output)) {
        if (contains(line, "scriptlet failed")) reporter_.warn("rpm: " + line);
      }
      return outcome;
    }
    const DeferInterrupts while_asking;
    report_changes(before);
    report_damage();
    throw dnf_failure(fmt::format("dnf could not {}: it {}", aim, outcome.status_text()), outcome);
  }

  void report_changes(const PackageVersions& before) {
    const PackageVersions& after = inventory().versions;
    Strings installed;
    Strings removed;
    for (const auto& [name, version] : after) {
      if (!before.contains(name) || before.at(name) != version) installed.push_back(name);
    }
    for (const auto& entry : before) {
      if (!after.contains(entry.first)) removed.push_back(entry.first);
    }
    if (!installed.empty())
      reporter_.record_change("Before it stopped, dnf installed " + listing(installed, 12) + ".");
    if (!removed.empty())
      reporter_.record_change("Before it stopped, dnf removed " + listing(removed, 12) + ".");
  }

  void report_damage() {
    const ProcessResult outcome = run(dnf({"check", "--dependencies", "--duplicates"}));
    if (outcome.succeeded()) return;
    reporter_.warn("`dnf check` finds problems among the installed packages:\n" +
                   last_lines(outcome.output + "\n" + outcome.errors, 15));
  }

  std::string program_;
  bool is_dnf5_;
  bool offline_;
  Reporter& reporter_;
  std::string native_ = native_rpm_architecture();
  // The NAME.ARCH label of each installed package, keyed by its name.
  std::map<std::string, std::string> labels_;
};

}  // namespace

std::unique_ptr<PackageManager> make_dnf(const fs::path& program, bool offline, Reporter& reporter) {
  return std::make_unique<Dnf>(program, offline, reporter);
}

}  // namespace clb
