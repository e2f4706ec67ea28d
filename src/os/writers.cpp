#include "os/writers.hpp"

#include <endian.h>
#include <grp.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <pwd.h>
#include <sys/xattr.h>

#include <cerrno>

#include "base/text.hpp"
#include "os/access.hpp"

namespace clb {
namespace {

// Fedora and its relatives put these accounts in root's group. Nobody can log in as one and get a shell.
bool is_stock_account(const passwd& user) {
  constexpr uid_t kFirstFreeId = 100;
  const fs::path shell = user.pw_shell != nullptr ? user.pw_shell : "";
  return user.pw_uid < kFirstFreeId && has(Strings{"sync", "shutdown", "halt", "operator"}, user.pw_name) &&
         has(Strings{"sync", "shutdown", "halt", "nologin"}, shell.filename().string());
}

Strings others_in_roots_group() {
  Strings names;
  setpwent();
  while (const passwd* user = getpwent()) {
    if (user->pw_gid == 0 && user->pw_uid != 0 && !is_stock_account(*user)) names.emplace_back(user->pw_name);
  }
  endpwent();
  const group* roots = getgrgid(0);
  for (char* const* member = roots != nullptr ? roots->gr_mem : nullptr;
       member != nullptr && *member != nullptr; ++member) {
    const passwd* user = getpwnam(*member);
    if (user == nullptr || user->pw_uid != 0) append_new(names, Strings{*member});
  }
  return names;
}

// Any other group counts even with no members, since set-gid programs and services are given such groups.
std::optional<std::string> writer_in_group(gid_t id) {
  if (id != 0) return "the group " + name_of_group(id);
  static const Strings others = others_in_roots_group();
  if (others.empty()) return std::nullopt;
  return "the group " + name_of_group(id) + ", which has " + listing(others, 3) + " in it";
}

}  // namespace

std::optional<std::string> group_writer(const fs::path& path, const struct stat& status) {
  if ((status.st_mode & S_IWGRP) == 0) return std::nullopt;
  const std::string unknown = "those whom its access control list names";
  if (getxattr(path.c_str(), "system.nfs4_acl", nullptr, 0) >= 0) return unknown;
  constexpr std::size_t kMaxEntries = 64;
  struct {
    posix_acl_xattr_header header;
    posix_acl_xattr_entry entries[kMaxEntries];
  } list{};
  if (getxattr(path.c_str(), "system.posix_acl_access", &list, sizeof list) < 0)
    return errno == ENODATA || errno == ENOTSUP ? writer_in_group(status.st_gid) : unknown;
  for (const auto& entry : list.entries) {
    if ((le16toh(entry.e_perm) & ACL_WRITE) == 0) continue;
    const auto tag = le16toh(entry.e_tag);
    const auto id = le32toh(entry.e_id);
    if (tag == ACL_USER && id != 0) return "the user " + name_of_user(id);
    if (tag != ACL_GROUP && tag != ACL_GROUP_OBJ) continue;
    if (auto writer = writer_in_group(tag == ACL_GROUP ? id : status.st_gid)) return writer;
  }
  return std::nullopt;
}

}  // namespace clb
