#include "cli/context.hpp"

#include <cstdio>

#include "ops/facts.hpp"
#include "ops/locate.hpp"

namespace clb {

Context::Context(const Arguments& arguments, Console& console, Json& result)
    : arguments_(arguments), console_(console), result_(result) {
  console.manners = {arguments.flag("--quiet"), verbose(), arguments.flag("--yes")};
}

const Site& Context::site() {
  if (!site_) {
    SiteOptions options{.prefix = arguments_.text("--prefix"),
                        .vendors = arguments_.text("--vendors-dir"),
                        .cache = arguments_.text("--cache-dir")};
    if (arguments_.flag("--user") || arguments_.flag("--system"))
      options.user_scope = arguments_.flag("--user");
    site_ = locate_site(options);
  }
  return *site_;
}

const Catalog& Context::catalog() {
  if (!catalog_) catalog_.emplace(arguments_.text("--recipes"));
  return *catalog_;
}

Session& Context::session() {
  if (!session_) {
    SessionOptions options{arguments_.flag("--offline"), dry_run()};
    for (const char* option : {"--quiet", "--verbose"}) {
      if (arguments_.flag(option)) options.output_options.emplace_back(option);
    }
    session_.emplace(site(), options, console_);
  }
  return *session_;
}

HostFacts Context::facts() {
  if (!packages_) packages_ = host_package_manager(arguments_.flag("--offline"), console_);
  HostFacts facts = gather_facts(site(), packages_.get(), console_);
  if (site().user_scope) facts.packages_barred_by = "--user";
  return facts;
}

void Context::print(const std::string& text) const {
  if (arguments_.flag("--json")) return;
  console_.clear_bar();
  std::puts(text.c_str());
  std::fflush(stdout);
}

bool Context::approve(const std::vector<Action>& actions, const Strings& warnings) const {
  std::string text = "Plan:";
  result_["dry_run"] = dry_run();
  result_["plan"] = Json::array();
  for (const auto& action : actions) {
    text += "\n  - " + action.text;
    result_["plan"].push_back(
        {{"action", action.kind}, {"text", action.text}, {"needs_consent", action.foreign}});
  }
  const bool foreign = std::any_of(actions.begin(), actions.end(), std::mem_fn(&Action::foreign));
  if (dry_run()) {
    print(text);
  } else if (foreign && !console_.manners.yes) {
    console_.say(text);
  } else {
    console_.note(text);
  }
  for (const auto& warning : warnings) console_.warn(warning);
  if (foreign && !dry_run()) console_.confirm();
  return !dry_run();
}

std::string Context::command_for_site() {
  if (arguments_.flag("--prefix"))
    return "clbootstrap --prefix " + shell_quote(site().prefix.root().string());
  return site().user_scope ? "clbootstrap --user" : "clbootstrap";
}

}  // namespace clb
