#include "kernel_symbols.hpp"

#include <fcntl.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/FormatVariadic.h>
#include <unistd.h>

#include <mutex>

#include "../compiler/tools.h"

namespace clb_kernel_symbols {

enum Action : uint32_t { kNothing, kAdded, kRemoved };

struct Descriptor {
  uint32_t version;
  Action action;
  Entry *changed, *first;
};

namespace {

// Another JIT in the process may export the same two gdb symbols, and gdb watches both pairs. The code uses
// local aliases so that it always reaches ours.
Descriptor descriptor asm("clb_jit_descriptor") = {1, kNothing, nullptr, nullptr};

__attribute__((noinline)) void stop_for_debugger() asm("clb_jit_stop");
void stop_for_debugger() {
  // The linker must not merge it with another empty function.
  asm volatile("" : : "r"(&descriptor) : "memory");
}

std::mutex descriptor_mutex;

void tell_debugger(Action action, Entry& entry) {
  descriptor.action = action;
  descriptor.changed = &entry;
  stop_for_debugger();
}

// perf reads this file to name the addresses that belong to no library.
void tell_perf(const llvm::object::ObjectFile& object) {
  std::string lines;
  for (const llvm::object::ELFSymbolRef symbol : object.symbols()) {
    if (symbol.getELFType() != llvm::ELF::STT_FUNC) continue;
    llvm::StringRef name = llvm::cantFail(symbol.getName());
    const bool is_kernel = name.consume_front("_pocl_kernel_") && name.consume_back("_workgroup");
    lines += llvm::formatv("{0:x-} {1:x-} {2}{3}\n", llvm::cantFail(symbol.getAddress()), symbol.getSize(),
                           is_kernel ? "kernel " : "", name);
  }
  const std::string path = "/tmp/perf-" + std::to_string(getpid()) + ".map";
  // The file is created afresh, because another user may have put a file or a link there, or an earlier
  // process may have left its symbols.
  static pid_t maker = 0;
  static int file = -1;
  if (std::exchange(maker, getpid()) != getpid()) {
    unlink(path.c_str());
    file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  }
  if (file < 0 || write(file, lines.data(), lines.size()) < 0)
    llvm::errs() << "PoCL: cannot write " << path << "\n";
}

}  // namespace

extern "C" {
__attribute__((visibility("default"), alias("clb_jit_descriptor"))) extern Descriptor __jit_debug_descriptor;
__attribute__((visibility("default"), alias("clb_jit_stop"))) void __jit_debug_register_code();
}

JitRegistration::JitRegistration(llvm::object::OwningBinary<llvm::object::ObjectFile> object) {
  const std::lock_guard<std::mutex> guard(descriptor_mutex);
  if (clbootstrap_tools()->profile) tell_perf(*object.getBinary());
  bytes_ = object.takeBinary().second;
  entry_ = {descriptor.first, nullptr, bytes_->getBufferStart(), bytes_->getBufferSize()};
  if (entry_.next != nullptr) entry_.next->previous = &entry_;
  descriptor.first = &entry_;
  tell_debugger(kAdded, entry_);
}

JitRegistration::~JitRegistration() {
  const std::lock_guard<std::mutex> guard(descriptor_mutex);
  (entry_.previous != nullptr ? entry_.previous->next : descriptor.first) = entry_.next;
  if (entry_.next != nullptr) entry_.next->previous = entry_.previous;
  tell_debugger(kRemoved, entry_);
}

}  // namespace clb_kernel_symbols
