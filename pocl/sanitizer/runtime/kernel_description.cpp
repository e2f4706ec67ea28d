#include "kernel_description.hpp"

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/JSON.h>

#include <mutex>

namespace clbootstrap::sanitizer {
namespace {

KernelDescription parse_description(const char* text) {
  const llvm::json::Value whole = llvm::cantFail(llvm::json::parse(text));
  const llvm::json::Object& fields = *whole.getAsObject();
  KernelDescription kernel;
  for (const llvm::json::Value& entry : *fields.getArray("objects")) {
    const llvm::json::Array& object = *entry.getAsArray();
    kernel.objects.push_back({static_cast<ObjectKind>(*object[0].getAsInteger()),
                              object[1].getAsString()->str(), *object[2].getAsUINT64(),
                              *object[3].getAsBoolean()});
  }
  for (const llvm::json::Value& entry : *fields.getArray("sites")) {
    const llvm::json::Array& site = *entry.getAsArray();
    kernel.kinds.push_back(static_cast<SiteKind>(*site[0].getAsInteger()));
    kernel.locations.push_back({site[1].getAsString()->str(), *site[2].getAsInteger(),
                                *site[3].getAsInteger(), site[4].getAsString()->str()});
  }
  kernel.sub_group_size = *fields.getInteger("sub_group_size");
  kernel.writes_anywhere = *fields.getBoolean("writes_anywhere");
  return kernel;
}

}  // namespace

const KernelDescription& read_description(const char* text) {
  static std::mutex mutex;
  static auto* const known = new llvm::StringMap<KernelDescription>;
  const std::lock_guard guard(mutex);
  const auto [entry, is_new] = known->try_emplace(text);
  if (is_new) entry->second = parse_description(text);
  return entry->second;
}

}  // namespace clbootstrap::sanitizer
