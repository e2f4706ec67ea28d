// micromamba, mamba or conda does the work with the channel, by its name, so that the user's mirror, proxy
// and login hold. What it brings is trusted only for its pinned hash.
#pragma once

#include "fetch/sources.hpp"

namespace clb {

// The host's own. Root passes over one that another user can change.
std::optional<fs::path> find_channel_client();

class ChannelClient {
 public:
  // Takes the host's client, else fetches micromamba into `folder`.
  ChannelClient(const fs::path& folder, const std::string& architecture, const FetchPolicy& policy,
                Reporter& reporter);

  // Runs no code of the packages. Those that arrive whole end up in `folder`, even if it throws.
  void download(const std::vector<PinnedPackage>& packages, const fs::path& folder,
                const fs::path& scratch) const;
  // From the archives in `folder`, with no network and none of the user's settings. `prefix` must not exist,
  // and cannot be moved afterwards. Each package's licences go to a folder of its name in `licenses`.
  void unpack(const std::vector<PinnedPackage>& packages, const fs::path& folder, const fs::path& prefix,
              const fs::path& licenses, const fs::path& scratch) const;

 private:
  fs::path program_;
  Reporter& reporter_;
};

// Moves the packages that a client has left whole in `scratch` to `folder`. Returns a line on each that has
// all its bytes, but other ones than were pinned.
Strings keep_arrived_packages(const std::vector<PinnedPackage>& packages, const fs::path& scratch,
                              const fs::path& folder);

}  // namespace clb
