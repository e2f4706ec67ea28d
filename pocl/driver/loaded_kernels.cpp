#include "loaded_kernels.h"

#include <atomic>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "../compiler/kernel_stack.h"
#include "../compiler/launch.h"
#include "../sanitizer/interface.hpp"
#include "kernel_loader.h"

namespace clb_loaded_kernels {
namespace {

constexpr size_t kMaxKernels = 512;

using Code = std::unique_ptr<void, void (*)(void*)>;

struct Entry : clb_kernel {
  Entry(const clb_kernel& kernel, std::string_view key, Code code)
      : clb_kernel(kernel), key(key), code(std::move(code)) {}

  std::string key;
  Code code;
  mutable std::atomic<unsigned> users{0};
};

class Table {
 public:
  const clb_kernel* find(std::string_view key) {
    const std::lock_guard<std::mutex> guard(mutex_);
    const auto found = by_key_.find(key);
    return found != by_key_.end() ? use(found->second) : nullptr;
  }

  const clb_kernel* add(const clb_kernel& kernel, std::string_view key, Code code) {
    const std::lock_guard<std::mutex> guard(mutex_);
    // Another thread may have loaded it meanwhile.
    if (const auto found = by_key_.find(key); found != by_key_.end()) return use(found->second);
    evict_if_full();
    newest_first_.emplace_front(kernel, key, std::move(code));
    by_key_.emplace(newest_first_.front().key, newest_first_.begin());
    return use(newest_first_.begin());
  }

 private:
  const clb_kernel* use(std::list<Entry>::iterator entry) {
    newest_first_.splice(newest_first_.begin(), newest_first_, entry);
    ++entry->users;
    return &*entry;
  }

  void evict_if_full() {
    for (auto entry = newest_first_.end(); by_key_.size() >= kMaxKernels && entry != newest_first_.begin();) {
      if ((--entry)->users > 0) continue;
      by_key_.erase(entry->key);
      entry = newest_first_.erase(entry);
    }
  }

  std::mutex mutex_;
  std::list<Entry> newest_first_;
  std::unordered_map<std::string_view, std::list<Entry>::iterator> by_key_;
};

// Never freed: a kernel may run while the process exits.
Table& table() {
  static auto* const only = new Table;
  return *only;
}

const clb_kernel* add(std::string_view key, void* loaded, const std::string& name) {
  Code code(loaded, clb_unload_kernel);
  if (!code) return nullptr;
  void* launcher = clb_kernel_symbol(code.get(), ("_pocl_kernel_" + name + "_workgroup").c_str());
  const auto* stack = static_cast<const uint64_t*>(clb_kernel_symbol(code.get(), CLBOOTSTRAP_STACK_SYMBOL));
  if (launcher == nullptr || stack == nullptr) return nullptr;
  const auto text = [&](const char* symbol) {
    return static_cast<const char*>(clb_kernel_symbol(code.get(), symbol));
  };
  const clb_kernel kernel{launcher, stack[0], stack[1], text(clbootstrap::sanitizer::kDescriptionSymbol),
                          text(CLBOOTSTRAP_REMARKS_SYMBOL)};
  return table().add(kernel, key, std::move(code));
}

}  // namespace
}  // namespace clb_loaded_kernels

const clb_kernel* clb_find_kernel(const void* key, size_t key_size) {
  return clb_loaded_kernels::table().find({static_cast<const char*>(key), key_size});
}

const clb_kernel* clb_add_kernel(const void* key, size_t key_size, const char* path,
                                 const char* kernel_name) {
  return clb_loaded_kernels::add({static_cast<const char*>(key), key_size}, clb_load_kernel(path),
                                 kernel_name);
}

const clb_kernel* clb_add_kernel_from_memory(const void* key, size_t key_size, const char* object,
                                             size_t size, const char* kernel_name) {
  return clb_loaded_kernels::add({static_cast<const char*>(key), key_size}, clb_load_object(object, size),
                                 kernel_name);
}

void clb_release_kernel(const clb_kernel* kernel) {
  if (kernel != nullptr) --static_cast<const clb_loaded_kernels::Entry*>(kernel)->users;
}
