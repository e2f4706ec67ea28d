// install --from source
#include "plan/origins/origins.hpp"

namespace clb {
namespace {

BuildChoice choose_or_name_channel(const Request& request) {
  try {
    return choose_build(*request.recipe, request.typed, request.options, request.facts, request.previous);
  } catch (Error& error) {
    // A refusal of one release names conda-forge's build of that release.
    const auto names_channel = [](const std::string& hint) { return contains(hint, kChannel); };
    if (std::ranges::none_of(error.hints, names_channel))
      append_new(error.hints, channel_hints(*request.recipe, request.typed, request.facts));
    throw;
  }
}

class SourceOrigin final : public StoreOrigin {
 public:
  std::string name() const override { return "source"; }

  Supply supply(const Request& request) const override {
    const Recipe& recipe = *request.recipe;
    const auto [spec, existing] = choose_or_name_channel(request);
    if (existing) return {supply_existing(*existing, request.facts).component, spec, existing};
    Component component =
        Component::named(recipe.name, recipe.title, spec.value().release->version.text(), recipe.runtime);
    component.cache_key = spec.value().key.digest();
    return {component, spec};
  }
};

}  // namespace

const Origin& source_origin() {
  static const SourceOrigin origin;
  return origin;
}

}  // namespace clb
