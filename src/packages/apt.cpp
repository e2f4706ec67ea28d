#include "packages/apt.hpp"

#include "base/error.hpp"
#include "os/files.hpp"
#include "os/interrupt.hpp"
#include "packages/apt_command.hpp"
#include "packages/apt_output.hpp"
#include "packages/lock_wait.hpp"

namespace clb {
namespace {

bool is_apt_status_line(const std::string& line) {
  return line.starts_with("pmstatus:") || line.starts_with("dlstatus:") || line.starts_with("pmerror:");
}

std::string apt_messages(const ProcessResult& outcome) {
  Strings said = lines(outcome.output + "\n" + outcome.errors);
  std::erase_if(said, is_apt_status_line);
  return last_lines(join(said, "\n"), 15);
}

class Apt final : public PackageManager {
 public:
  Apt(bool offline, Reporter& reporter) : offline_(offline), reporter_(reporter) {}

  PackageVersions offers(const Strings& names) override {
    if (names.empty()) return {};
    return parse_apt_policy(run_checked(query({"apt-cache", "policy"}, names)));
  }

  std::optional<std::string> owner_of(const fs::path& file) override {
    // dpkg-query takes a pattern.
    std::string pattern;
    for (const char letter : file.string()) {
      if (contains("*?[\\", {&letter, 1})) pattern += '\\';
      pattern += letter;
    }
    return parse_dpkg_owner(run(apt_command({"dpkg-query", "--search", pattern})).output);
  }

  Simulation simulate_install(const Strings& names) override {
    return simulate(
        query({"apt-get", "install", "--simulate", "--no-remove", "--no-install-recommends"}, names),
        "install " + listing(names, 5));
  }

  Simulation simulate_removal(const Strings& names) override {
    return simulate(apt_command({"apt-get", "remove", "--simulate", "--no-auto-remove"}, literal(names)),
                    "remove " + listing(names, 5));
  }

  // apt's own autoremover decides. It is given a private extended_states file in which only the candidates
  // are automatic.
  Strings unneeded(const Strings& candidates) override {
    const Strings installed = inventory().present(candidates);
    if (installed.empty()) return {};
    const std::string native = trim(run_checked(apt_command({"dpkg", "--print-architecture"})));
    std::string marks;
    for (const auto& name : installed) {
      const Strings parts = split(name, ':');
      marks += fmt::format("Package: {}\nArchitecture: {}\nAuto-Installed: 1\n\n", parts[0],
                           parts.size() > 1 ? parts[1] : native);
    }
    const TempFolder scratch;
    write_file(scratch.path() / "marks", marks);
    const Strings options{"-o", "Dir::State::extended_states=" + (scratch.path() / "marks").string(),
                          "-o", "APT::AutoRemove::RecommendsImportant=false",
                          "-o", "APT::AutoRemove::SuggestsImportant=false"};
    const Strings removed =
        simulate(apt_command({"apt-get", "autoremove", "--simulate"}, options), "find unneeded packages")
            .removed;
    return without(installed, without(installed, removed));
  }

  Strings automatic(const Strings& names) override {
    if (names.empty()) return {};
    return lines(run_checked(apt_command({"apt-mark", "showauto"}, literal(names))));
  }

  std::string install_command(const Strings& names) const override {
    return fmt::format("{}apt-get install --no-install-recommends {}", is_root() ? "" : "sudo ",
                       shell_command(names));
  }

  Strings prepare_install(const Strings& names) override {
    const bool had_lists = has_lists();
    if (!had_lists && !offline_) refresh();
    try {
      return download(names);
    } catch (const Error& error) {
      // Stale lists may name files that the mirror has dropped, so they are refreshed for one more try.
      if (!had_lists || offline_ || error.kind == ErrorKind::interrupted) throw;
    }
    refresh();
    return download(names);
  }

  void install(const Strings& names) override {
    reporter_.step("Installing " + listing(names, 4));
    transact({"apt-get", "install", "--no-remove", "--no-install-recommends"}, names, "install");
  }

  void set_automatic(const Strings& names, bool automatic) override {
    if (names.empty()) return;
    wait_for_lock();
    run_checked(apt_command({"apt-mark", automatic ? "auto" : "manual"}, literal(names)));
  }

  void finish_interrupted() override {
    wait_for_lock();
    forget_inventory();
    Command configure =
        apt_command({"dpkg", "--configure", "--pending", "--force-confdef", "--force-confold"});
    configure.supervision = Supervision::must_finish;
    // If dpkg cannot finish alone, a dependency has not been unpacked yet, and apt must bring it.
    if (!run(configure).succeeded()) {
      transact({"apt-get", "install", "--fix-broken", "--no-remove", "--no-install-recommends"}, {},
               "repair");
    }
  }

 protected:
  Inventory read_inventory() override {
    return parse_dpkg_inventory(
        run_checked(apt_command({"dpkg-query", "--show", "--showformat", kDpkgInventoryFormat})));
  }

  void run_removal(const Strings& names, bool purge) override {
    reporter_.step("Removing " + listing(names, 4));
    transact({"apt-get", purge ? "purge" : "remove", "--no-auto-remove"}, names, "remove");
  }

 private:
  // apt would take an unknown name with a dot or a plus for a regular expression.
  static Strings literal(const Strings& names) {
    Strings arguments{"-o", "APT::Cmd::Pattern-Only=true", "--"};
    arguments.insert(arguments.end(), names.begin(), names.end());
    return arguments;
  }

  static bool has_lists() {
    const Command list =
        apt_command({"apt-get", "indextargets", "--format", "$(FILENAME)", "Created-By: Packages"});
    return !trim(run_checked(list)).empty();
  }

  // Makes a command that asks what apt offers. If the host has no package lists, it uses private ones.
  Command query(Strings argv, const Strings& names) {
    if (!std::exchange(lists_checked_, true) && !offline_ && !has_lists()) {
      reporter_.step("Asking apt's sources what they offer");
      private_lists_.emplace();
    }
    if (private_lists_)
      argv.insert(argv.end(), private_lists_->options().begin(), private_lists_->options().end());
    return apt_command(std::move(argv), literal(names));
  }

  static Simulation simulate(const Command& command, const std::string& aim) {
    const ProcessResult outcome = run(command);
    if (!outcome.succeeded()) throw Error("apt cannot {}", aim).quoting(apt_messages(outcome));
    return parse_apt_simulation(outcome.output);
  }

  void wait_for_lock() {
    wait_for_locks({"/var/lib/dpkg/lock-frontend", "/var/lib/dpkg/lock", "/var/lib/apt/lists/lock",
                    "/var/cache/apt/archives/lock"},
                   "apt", reporter_);
  }

  void refresh() {
    wait_for_lock();
    reporter_.step("Refreshing apt's package lists");
    // One dead third-party source must not stop us; what we need and cannot get fails later, by name.
    const ProcessResult outcome = run(apt_command({"apt-get", "update"}));
    if (!outcome.succeeded()) reporter_.warn("apt-get update failed:\n" + last_lines(outcome.errors, 5));
    private_lists_.reset();
    lists_checked_ = true;
  }

  ProcessResult run_with_progress(Strings argv, const Strings& names, Supervision supervision) {
    wait_for_lock();
    argv.insert(argv.end(), {"--yes", "-o", fmt::format("APT::Status-Fd={}", kSpareOutputDescriptor), "-o",
                             "Dpkg::Use-Pty=0", "-o", "DPkg::Lock::Timeout=120", "-o",
                             "Dpkg::Options::=--force-confdef", "-o", "Dpkg::Options::=--force-confold"});
    if (offline_) argv.emplace_back("--no-download");
    Command command = apt_command(std::move(argv), literal(names));
    command.supervision = supervision;
    command.merge_errors = true;
    // The status does not go to descriptor 1. apt closes its status descriptor in dpkg, whose scripts would
    // then fail on their first echo.
    command.spare_output = true;
    command.on_line = [&](const std::string& line) {
      if (!is_apt_status_line(line)) return reporter_.detail(line);
      // The format is KIND:PACKAGE:PERCENT:TEXT, where PACKAGE may itself hold a colon.
      for (const auto& field : split(line, ':')) {
        const auto percent = parse_integer(field.substr(0, field.find('.')));
        if (percent && contains(field, "."))
          return reporter_.progress(static_cast<std::uint64_t>(*percent), 100);
      }
    };
    return run(command);
  }

  Strings download(const Strings& names) {
    Strings added = simulate_install(names).added;
    reporter_.step("Downloading " + counted(added.size(), "package"));
    const ProcessResult outcome =
        run_with_progress({"apt-get", "install", "--download-only", "--no-remove", "--no-install-recommends"},
                          names, Supervision::stoppable);
    if (!outcome.succeeded()) {
      throw Error("apt cannot download {}{}", listing(names, 5), offline_ ? " with --offline" : "")
          .quoting(apt_messages(outcome));
    }
    return added;
  }

  void transact(Strings argv, const Strings& names, const std::string& verb) {
    const ProcessResult outcome = run_with_progress(std::move(argv), names, Supervision::must_finish);
    forget_inventory();
    if (outcome.succeeded()) return;
    Error error = Error("apt could not {} {}: it {}", verb,
                        names.empty() ? "its packages" : listing(names, 5), outcome.status_text())
                      .quoting(apt_messages(outcome));
    const DeferInterrupts while_asking;
    const std::string audit = trim(run(apt_command({"dpkg", "--audit"})).output);
    if (audit.empty()) throw std::move(error);
    reporter_.record_change("dpkg was left with unfinished work:\n" + audit);
    throw std::move(error).hint("mend the cause, then: sudo dpkg --configure -a && sudo apt-get install -f");
  }

  bool offline_;
  Reporter& reporter_;
  bool lists_checked_ = false;
  std::optional<PrivateAptLists> private_lists_;
};

}  // namespace

std::unique_ptr<PackageManager> make_apt(bool offline, Reporter& reporter) {
  return std::make_unique<Apt>(offline, reporter);
}

}  // namespace clb
