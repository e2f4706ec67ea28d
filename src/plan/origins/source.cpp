// install --from source
#include "plan/origins/origins.hpp"

namespace clb {
namespace {

BuildChoice choose_or_name_channel(const Request& request) {
  try {
    return choose_build(*request.recipe, request.typed, request.options, request.facts, request.previous);
  } catch (Error& error) {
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
        Component::named(recipe.name, recipe.title, spec.release->version.text(), recipe.runtime);
    component.cache_key = spec.key.digest();
    return {component, spec};
  }
};

}  // namespace

const Origin& source_origin() {
  static const SourceOrigin origin;
  return origin;
}

}  // namespace clb
