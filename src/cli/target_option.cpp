#include "cli/target_option.hpp"

#include "base/error.hpp"
#include "cli/device_options.hpp"
#include "plan/typed_name.hpp"

namespace clb {
namespace {

std::string target_from(const Arguments& arguments) {
  return lowercase(trim(arguments.text("--target")));
}

}  // namespace

OptionSpec target_option() {
  return {"--target", "TRIPLE", "The SDK for another system, such as x86_64-w64-mingw32"};
}

Strings operands_for_target(Context& context, const Arguments& arguments) {
  if (!arguments.flag("--target")) return arguments.operands;
  const Catalog& catalog = context.catalog();
  const std::string target = target_from(arguments);
  Strings operands = arguments.operands;
  for (auto& operand : operands) {
    const Recipe& recipe = catalog.find(TypedName::parse(operand).name);
    if (has(recipe.targets, target))
      operand.replace(0, operand.find('@'), name_for_target(recipe.name, target));
  }
  if (operands != arguments.operands) return operands;

  Error error = Error("{} cannot be built for \"{}\"", listing(operands), target).of_kind(ErrorKind::usage);
  for (const auto& [name, recipe] : catalog.recipes()) {
    if (!recipe.targets.empty())
      error.hints.push_back(fmt::format("{} takes --target {}", name, join(recipe.targets, " or ")));
  }
  throw std::move(error);
}

std::vector<OptionSpec> environment_option_specs() {
  return {{"--with-system", "", "Keep the system's runtimes in view too"}, runtime_option(), target_option()};
}

EnvironmentOptions environment_options_from(Context& context, const Arguments& arguments) {
  if (arguments.flag("--runtime") && arguments.flag("--with-system"))
    throw Error("--runtime shows one runtime alone, and does not go with --with-system")
        .of_kind(ErrorKind::usage);
  return {arguments.flag("--with-system"), target_from(arguments), runtime_from(context, arguments)};
}

}  // namespace clb
