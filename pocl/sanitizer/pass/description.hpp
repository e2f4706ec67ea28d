// Collects the objects and source locations that a report may name. interface.hpp describes the format.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Instruction.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MemoryBuffer.h>

#include <map>

#include "../interface.hpp"

namespace clbootstrap::sanitizer {

class Description {
 public:
  uint32_t add_object(ObjectKind kind, llvm::StringRef name, uint64_t size);
  void mark_as_written(uint32_t object) { objects_[object].getAsArray()->back() = true; }
  bool is_written(uint32_t object) const { return *objects_[object].getAsArray()->back().getAsBoolean(); }
  // The kernel writes through a pointer whose object is known only at run time.
  bool writes_anywhere = false;

  // Returns the site's index. Barriers never share a site, so that two inlined calls of one function differ.
  uint32_t site(SiteKind kind, const llvm::Instruction& instruction);

  void write_into(llvm::Function& kernel);

 private:
  void read_file(const std::string& path);
  std::string text_of_line(const llvm::DILocation& place);

  llvm::json::Array objects_;
  llvm::json::Array sites_;
  std::map<std::tuple<SiteKind, const llvm::DIFile*, unsigned, unsigned>, uint32_t> known_sites_;
  llvm::StringMap<std::unique_ptr<llvm::MemoryBuffer>> files_;
  std::map<std::pair<std::string, unsigned>, llvm::StringRef> lines_;
};

}  // namespace clbootstrap::sanitizer
