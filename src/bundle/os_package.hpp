// A bundle as an ordinary .deb or .rpm, built by dpkg-deb or rpmbuild. It has no scripts, and shares no path
// with the distribution's runtime or with an install of ours.
#pragma once

#include "bundle/manifest.hpp"
#include "recipe/host_data.hpp"

namespace clb {

// Returns the family's packages that the bundle needs, including a loader. Alternatives are written "a | b".
Strings packages_to_run(const Manifest& manifest, const Family& family);

// Returns a text such as "clbootstrap-pocl".
std::string os_package_name(const Manifest& manifest);

// `folder` holds the bundle. The same bundle and revision give the same bytes.
void write_deb(const fs::path& folder, int revision, const fs::path& file);
void write_rpm(const fs::path& folder, int revision, const fs::path& file);

}  // namespace clb
