#pragma once

#include "base/json.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "fetch/sources.hpp"
#include "ops/session.hpp"
#include "recipe/catalog.hpp"

namespace clb {

// What every command has: the global options, and the two ways of giving a result.
class Context {
 public:
  Context(const Arguments& arguments, Console& console, Json& result);

  Console& console() const { return console_; }
  bool dry_run() const { return arguments_.flag("--dry-run"); }
  bool verbose() const { return arguments_.flag("--verbose"); }
  bool accepts_license() const { return arguments_.flag("--accept-license"); }
  bool allows_first() const { return arguments_.flag("--allow-first"); }
  FetchPolicy fetch_policy() const { return {arguments_.flag("--offline"), arguments_.text("--mirror")}; }

  const Site& site();
  const Catalog& catalog();
  // For a command that changes the install.
  Session& session();
  // For one that only looks.
  HostFacts facts();

  // A command fills in both; only one is shown.
  void print(const std::string& text) const;
  Json& result() const { return result_; }

  // Shows the plan, and asks if it touches what is not ours. False for a dry run.
  bool approve(const std::vector<Action>& actions, const Strings& warnings = {}) const;

  // "clbootstrap", with the options that a later command needs to find this install.
  std::string command_for_site();

 private:
  const Arguments& arguments_;
  Console& console_;
  Json& result_;
  std::optional<Site> site_;
  std::optional<Catalog> catalog_;
  std::optional<Session> session_;
  std::unique_ptr<PackageManager> packages_;
};

}  // namespace clb
