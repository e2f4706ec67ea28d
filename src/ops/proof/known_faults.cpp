#include "ops/proof/known_faults.hpp"

#include <fmt/format.h>

#include "plan/origin.hpp"
#include "recipe/known_faults.hpp"
#include "store/entries.hpp"
#include "verify/conformance.hpp"

namespace clb {

std::optional<KnownFaults> known_faults_of(const Component& component, const Prefix& prefix) {
  const bool is_packaged = !component.is_in_store();
  const auto manifest = is_packaged ? std::nullopt : entry_manifest(prefix, component.entry);
  if (!is_packaged && !manifest) return std::nullopt;
  const auto version = Version::parse_leading(component.version);
  const std::string fault =
      version ? known_fault(component.platform, *version, manifest && has_our_compiler(*manifest)) : "";
  if (fault.empty()) return std::nullopt;
  return KnownFaults{fmt::format("This build of {} {}.", component.label(), fault),
                     Origin::of(component).traits.builds_from_source && component.is_main()};
}

}  // namespace clb
