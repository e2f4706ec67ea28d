// Makes a bundle of conda-forge's packages. None of their code or scripts is run.
#pragma once

#include "fetch/channel_cache.hpp"
#include "plan/channel_spec.hpp"

namespace clb {

// Makes the bundle in `folder`, which must exist and be empty, from packages in the cache. It is not packed,
// since that would take longer than making it again.
PackedBundle make_channel_bundle(const ChannelSpec& spec, const ChannelCache& cache, const fs::path& folder);

// Returns the licence in UTF-8. It fetches only the package that holds the text.
std::string fetch_license_text(const ChannelSpec& spec, const ChannelCache& cache, const FetchPolicy& policy,
                               Reporter& reporter);

}  // namespace clb
