// These types own libarchive's handles. Only archive/ may include this header.
#pragma once

#include <archive.h>
#include <archive_entry.h>

#include <memory>
#include <string>

#include "base/error.hpp"

namespace clb {

using ArchiveHandle = std::unique_ptr<archive, int (*)(archive*)>;
using EntryHandle = std::unique_ptr<archive_entry, void (*)(archive_entry*)>;

// Throws "ACTION: " and libarchive's reason, if `status` is worse than a warning.
inline void check_archive(const ArchiveHandle& handle, la_ssize_t status, const std::string& action) {
  if (status >= ARCHIVE_WARN) return;
  const char* reason = archive_error_string(handle.get());
  throw Error("{}: {}", action, reason != nullptr ? reason : "it is cut short or damaged");
}

}  // namespace clb
