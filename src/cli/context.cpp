#include "cli/context.hpp"

#include <cstdio>

#include "ops/locate/gather_facts.hpp"
#include "ops/locate/locate.hpp"
#include "os/environment.hpp"
#include "os/trust.hpp"
#include "plan/image_host.hpp"

namespace clb {
namespace {

// No shell expands the ~ of --prefix=~/x, or of a variable in a CI job's settings.
fs::path typed_folder(const std::string& text) {
  const auto home = variable("HOME");
  return home && (text == "~" || text.starts_with("~/")) ? *home + text.substr(1) : text;
}

Strings trusted_folders(const Arguments& arguments) {
  Strings folders;
  for (const auto& text : arguments.all("--trust")) folders.push_back(fs::absolute(typed_folder(text)));
  return folders;
}

}  // namespace

Context::Context(const Arguments& arguments, Console& console, Json& result)
    : arguments_(arguments), console_(console), result_(result) {
  console.settings = {arguments.flag("--quiet"), verbose(), arguments.flag("--yes")};
  const Strings trusted = trusted_folders(arguments);
  trust_folders({trusted.begin(), trusted.end()});
}

const InstallLayout& Context::layout() {
  if (!layout_) {
    LayoutOptions options{.prefix = typed_folder(arguments_.text("--prefix")),
                          .vendors = typed_folder(arguments_.text("--vendors-dir")),
                          .cache = typed_folder(arguments_.text("--cache-dir"))};
    if (arguments_.flag("--user") || arguments_.flag("--system"))
      options.scope = arguments_.flag("--user") ? Scope::user : Scope::system;
    layout_ = locate_install(options);
  }
  return *layout_;
}

const Catalog& Context::catalog() {
  if (!catalog_) {
    const fs::path folder = typed_folder(arguments_.text("--recipes"));
    if (!folder.empty()) refuse_untrusted_folder(folder, kRecipesRole);
    catalog_.emplace(folder, [&](const fs::path& file) {
      refuse_untrusted_folder(folder, kRecipesRole, {fs::absolute(file)});
      refuse_untrusted_file(file);
    });
  }
  return *catalog_;
}

Session& Context::session() {
  if (!session_) {
    SessionOptions options{arguments_.flag("--offline"), dry_run(), allows_first()};
    for (const char* option : {"--quiet", "--verbose"}) {
      if (arguments_.flag(option)) options.step_options.emplace_back(option);
    }
    for (const auto& folder : trusted_folders(arguments_))
      options.step_options.insert(options.step_options.end(), {"--trust", folder});
    session_.emplace(layout(), options, console_);
  }
  return *session_;
}

HostFacts Context::facts() {
  if (!packages_) packages_ = host_package_manager(arguments_.flag("--offline"), console_);
  HostFacts facts = gather_facts(layout(), packages_.get(), console_);
  if (facts.distribution.image_based) facts.package_restriction = PackageRestriction::read_only_image;
  if (layout().is_user_install()) facts.package_restriction = PackageRestriction::user_install;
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
  } else if (foreign && !console_.settings.yes) {
    console_.say(text);
  } else {
    console_.note(text);
  }
  for (const auto& warning : warnings) console_.warn(warning);
  if (foreign && !dry_run()) console_.confirm();
  return !dry_run();
}

std::string Context::tool_command() {
  Strings command{"clbootstrap"};
  if (arguments_.flag("--prefix")) {
    command.insert(command.end(), {"--prefix", layout().prefix.root()});
  } else if (layout().is_user_install()) {
    command.emplace_back("--user");
  }
  for (const auto& folder : trusted_folders(arguments_)) command.insert(command.end(), {"--trust", folder});
  return shell_command(command);
}

}  // namespace clb
