#pragma once

#include "base/json.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "fetch/sources.hpp"
#include "ops/session/session.hpp"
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

  const InstallLayout& layout();
  const Catalog& catalog();
  // A command that changes the install works through this.
  Session& session();
  // A command that only reads the install uses this.
  HostFacts facts();

  // A command gives its result both as text and as JSON, and --json decides which is shown.
  void print(const std::string& text) const;
  Json& result() const { return result_; }

  // Shows the plan, and asks for consent if it touches what is not ours. Returns false for a dry run.
  bool approve(const std::vector<Action>& actions, const Strings& warnings = {}) const;

  // "clbootstrap", with the options that a later command needs to find this install.
  std::string tool_command();

 private:
  const Arguments& arguments_;
  Console& console_;
  Json& result_;
  std::optional<InstallLayout> layout_;
  std::optional<Catalog> catalog_;
  std::optional<Session> session_;
  std::unique_ptr<PackageManager> packages_;
};

}  // namespace clb
