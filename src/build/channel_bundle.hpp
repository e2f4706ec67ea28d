// Makes a bundle of conda-forge's packages. None of their code or scripts is run.
#pragma once

#include "fetch/channel_cache.hpp"
#include "plan/channel_spec.hpp"

namespace clb {

// In an existing, empty folder, from packages that are in the cache. It is not packed: that would take longer
// than making it again.
PackedBundle make_channel_bundle(const ChannelSpec& spec, const ChannelCache& cache, const fs::path& folder);

// In UTF-8. Fetches only the package that holds it.
std::string fetch_license_text(const ChannelSpec& spec, const ChannelCache& cache, const FetchPolicy& policy,
                               Reporter& reporter);

}  // namespace clb
