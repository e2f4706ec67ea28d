#include "description.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>

#include "../../compiler/debug_info.hpp"
#include "../../compiler/kernel.hpp"

namespace clbootstrap::sanitizer {
using namespace llvm;

uint32_t Description::add_object(ObjectKind kind, StringRef name, uint64_t size) {
  objects_.push_back(json::Array{static_cast<int>(kind), json::fixUTF8(name), size, false});
  return objects_.size() - 1;
}

// Lines that follow #line count as the named file's, which need not exist.
void Description::read_file(const std::string& path) {
  auto file = files_.contains(path) ? std::errc::file_exists : MemoryBuffer::getFile(path);
  if (!file) return;
  std::string name = path;
  unsigned number = 1;
  for (const StringRef line : split((files_[path] = std::move(*file))->getBuffer(), '\n')) {
    StringRef rest = line.ltrim();
    lines_.try_emplace({name, number++}, line);
    if (!rest.consume_front("#") || !(rest = rest.ltrim()).consume_front("line") ||
        (rest = rest.ltrim()).consumeInteger(10, number))
      continue;
    if (rest.contains('"')) name = rest.split('"').second.split('"').first.str();
  }
}

std::string Description::text_of_line(const DILocation& place) {
  constexpr size_t kLongestText = 160;
  read_file(path_of(*place.getScope()->getSubprogram()->getUnit()->getFile()));
  auto found = lines_.find({place.getFilename().str(), place.getLine()});
  if (found == lines_.end()) {
    read_file(path_of(*place.getFile()));
    found = lines_.find({path_of(*place.getFile()), place.getLine()});
  }
  if (found == lines_.end()) return "";
  StringRef line = found->second;
  // Programs often write a whole kernel on one line.
  if (line.trim().size() > kLongestText)
    line =
        line.substr(place.getColumn() - std::min<size_t>(place.getColumn(), kLongestText / 2), kLongestText);
  return json::fixUTF8(line.trim());
}

uint32_t Description::site(SiteKind kind, const Instruction& instruction) {
  const DILocation* place = instruction.getDebugLoc();
  if (place != nullptr && place->getFile() == nullptr) place = nullptr;
  if (place != nullptr && kind < SiteKind::kBarrier) {
    const auto [known, is_new] = known_sites_.try_emplace(
        {kind, place->getFile(), place->getLine(), place->getColumn()}, sites_.size());
    if (!is_new) return known->second;
  }
  sites_.push_back(place == nullptr
                       ? json::Array{static_cast<int>(kind), "", 0, sites_.size(), ""}
                       : json::Array{static_cast<int>(kind), json::fixUTF8(shown_name_of(*place->getFile())),
                                     place->getLine(), place->getColumn(), text_of_line(*place)});
  return sites_.size() - 1;
}

void Description::write_into(Function& kernel) {
  std::string text;
  raw_string_ostream(text) << json::Value(json::Object{{"objects", std::move(objects_)},
                                                       {"sites", std::move(sites_)},
                                                       {"sub_group_size", sub_group_size(kernel)},
                                                       {"writes_anywhere", writes_anywhere}});
  add_text_symbol(*kernel.getParent(), kDescriptionSymbol, text);
}

}  // namespace clbootstrap::sanitizer
