// Downloads go through micromamba, mamba or conda, which is given only the channel's name, so that the user's
// mirror, proxy and login apply. A download is trusted only if it has its pinned hash.
#pragma once

#include "fetch/sources.hpp"

namespace clb {

// Returns the host's conda client. Root skips one that another user can change.
std::optional<fs::path> find_channel_client();

class ChannelClient {
 public:
  // Takes the host's client, else fetches micromamba into `folder`.
  ChannelClient(const fs::path& folder, const std::string& architecture, const FetchPolicy& policy,
                Reporter& reporter);

  // Runs no code of the packages. Those that arrive whole end up in `folder`, even if it throws.
  void download(const std::vector<PinnedPackage>& packages, const fs::path& folder,
                const fs::path& scratch) const;
  // Unpacks the archives in `folder`, with no network and none of the user's settings. `prefix` must not
  // exist, and cannot be moved afterwards. Each package's licences go to a folder of its name in `licenses`.
  void unpack(const std::vector<PinnedPackage>& packages, const fs::path& folder, const fs::path& prefix,
              const fs::path& licenses, const fs::path& scratch) const;

 private:
  fs::path program_;
  Reporter& reporter_;
};

// Moves the packages that a client has downloaded intact from `scratch` to `folder`. Returns a line on each
// that has the wrong hash.
Strings keep_arrived_packages(const std::vector<PinnedPackage>& packages, const fs::path& scratch,
                              const fs::path& folder);

}  // namespace clb
