// install --from conda-forge
#include "plan/origins/origins.hpp"

namespace clb {
namespace {

class ChannelPackagesOrigin final : public StoreOrigin {
 public:
  std::string name() const override { return kChannel; }

  Supply supply(const Request& request) const override {
    const ChannelSpec spec =
        ChannelSpec::choose(*request.recipe, request.typed, request.facts.cpu.architecture.name);
    if (const std::string option = request.options.build_option();
        !option.empty() && !request.beside_builds) {
      throw Error("{} is for builds from source, and {} comes from {}", option, spec.label(), kChannel)
          .of_kind(ErrorKind::usage);
    }
    const auto existing = request.options.rebuild
                              ? std::nullopt
                              : request.facts.find_build(request.recipe->name, spec.key.digest());
    Supply supply = supply_existing(existing.value_or(ExistingBuild{spec.outline()}), request.facts);
    supply.channel = spec;
    if (existing) return supply;
    supply.existing.reset();
    supply.component.entry.clear();
    return supply;
  }
};

}  // namespace

const Origin& channel_origin() {
  static const ChannelPackagesOrigin origin;
  return origin;
}

}  // namespace clb
