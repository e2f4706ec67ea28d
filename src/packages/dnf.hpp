// dnf 4 and 5 differ only in `mark`, and in the options for colour and verbosity.
// - rpm's lock, and dnf 5's two, are waited for. A transaction that has begun finishes, Ctrl-C or not.
// - `rpm --erase --test` finds a removal's dependants first, and none is ever taken along.
// - A failure quotes dnf, names what it had changed by then, and shows what `dnf check` finds.
#pragma once

#include "packages/package_manager.hpp"

namespace clb {

// `program` is dnf 4, or a link to dnf5.
std::unique_ptr<PackageManager> make_dnf(const fs::path& program, bool offline, Reporter& reporter);

}  // namespace clb
