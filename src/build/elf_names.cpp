#include "build/elf_names.hpp"

#include <elf.h>
#include <fcntl.h>

#include "base/error.hpp"
#include "os/descriptor.hpp"

namespace clb {
namespace {

// This is the System V ABI's hash. The dynamic linker compares symbol versions by it before it compares their
// names.
Elf64_Word elf_hash(const std::string& name) {
  Elf64_Word hash = 0;
  for (const char letter : name) {
    hash = (hash << 4U) + static_cast<unsigned char>(letter);
    hash = (hash ^ ((hash & 0xf0000000U) >> 24U)) & 0x0fffffffU;
  }
  return hash;
}

class ElfFile {
 public:
  ElfFile(const fs::path& path, int flags) : path_(path), file_(path, flags | O_NOFOLLOW) {
    const auto header = file_.value_at<Elf64_Ehdr>(0);
    if (!header || std::memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_ident[EI_CLASS] != ELFCLASS64)
      return;
    for (std::uint64_t i = 0; i < header->e_shnum; ++i)
      sections_.push_back(read<Elf64_Shdr>(header->e_shoff + i * header->e_shentsize));
    if (const Elf64_Shdr* dynamic = section(SHT_DYNAMIC)) {
      strings_at_ = sections_.at(dynamic->sh_link).sh_offset;
      strings_ = file_.read_at(strings_at_, sections_.at(dynamic->sh_link).sh_size);
    }
  }

  bool is_dynamic() const { return !strings_.empty(); }

  // Returns the offsets in the string table of the dynamic entries that have this tag.
  std::vector<std::uint64_t> dynamic_names(Elf64_Sxword tag) const {
    std::vector<std::uint64_t> places;
    for (const auto& entry : table<Elf64_Dyn>(SHT_DYNAMIC)) {
      if (entry.d_tag == tag) places.push_back(entry.d_un.d_val);
    }
    return places;
  }

  // Returns the name as it was when the file was opened.
  std::string name_at(std::uint64_t place) const {
    return strings_.substr(place, strings_.find('\0', place) - place);
  }

  // Returns the new name's hash.
  Elf64_Word rename(std::uint64_t place, const std::string& tag) const {
    const std::string name = private_name(name_at(place), tag);
    file_.write_at(strings_at_ + place, name);
    return elf_hash(name);
  }

  void rename_defined_versions(const std::string& tag) const {
    const Elf64_Shdr* versions = section(SHT_GNU_verdef);
    for (std::uint64_t i = 0, at = versions != nullptr ? versions->sh_offset : 0;
         at != 0 && i < versions->sh_info; ++i) {
      auto version = read<Elf64_Verdef>(at);
      version.vd_hash = rename(read<Elf64_Verdaux>(at + version.vd_aux).vda_name, tag);
      write(at, version);
      at += version.vd_next;
    }
  }

  void rename_needed_versions(const Strings& libraries, const std::string& tag) const {
    const Elf64_Shdr* needs = section(SHT_GNU_verneed);
    for (std::uint64_t i = 0, at = needs != nullptr ? needs->sh_offset : 0; at != 0 && i < needs->sh_info;
         ++i) {
      const auto need = read<Elf64_Verneed>(at);
      const bool is_private = has(libraries, name_at(need.vn_file));
      if (is_private) rename(need.vn_file, tag);
      for (std::uint64_t j = 0, version_at = at + need.vn_aux; is_private && j < need.vn_cnt; ++j) {
        auto version = read<Elf64_Vernaux>(version_at);
        version.vna_hash = rename(version.vna_name, tag);
        write(version_at, version);
        version_at += version.vna_next;
      }
      at += need.vn_next;
    }
  }

  // The dynamic linker keeps one definition of a unique symbol for the whole process, whatever its version.
  void demote_unique_symbols() const {
    const std::vector<Elf64_Sym> symbols = table<Elf64_Sym>(SHT_DYNSYM);
    for (std::size_t i = 0; i < symbols.size(); ++i) {
      Elf64_Sym symbol = symbols[i];
      if (ELF64_ST_BIND(symbol.st_info) != STB_GNU_UNIQUE) continue;
      symbol.st_info = static_cast<unsigned char>(ELF64_ST_INFO(STB_WEAK, ELF64_ST_TYPE(symbol.st_info)));
      write(section(SHT_DYNSYM)->sh_offset + i * sizeof symbol, symbol);
    }
  }

 private:
  const Elf64_Shdr* section(Elf64_Word type) const {
    const auto found = std::ranges::find(sections_, type, &Elf64_Shdr::sh_type);
    return found == sections_.end() ? nullptr : &*found;
  }

  template <typename Entry>
  std::vector<Entry> table(Elf64_Word type) const {
    const Elf64_Shdr* found = section(type);
    const std::string bytes = found != nullptr ? file_.read_at(found->sh_offset, found->sh_size) : "";
    std::vector<Entry> entries(bytes.size() / sizeof(Entry));
    if (!entries.empty()) std::memcpy(entries.data(), bytes.data(), entries.size() * sizeof(Entry));
    return entries;
  }

  template <typename Value>
  Value read(std::uint64_t offset) const {
    const auto value = file_.value_at<Value>(offset);
    if (!value) throw Error("{} is cut short", path_.string());
    return *value;
  }

  template <typename Value>
  void write(std::uint64_t offset, const Value& value) const {
    file_.write_at(offset, {reinterpret_cast<const char*>(&value), sizeof value});
  }

  fs::path path_;
  Descriptor file_;
  std::vector<Elf64_Shdr> sections_;
  std::uint64_t strings_at_ = 0;
  std::string strings_;
};

}  // namespace

std::optional<ElfNames> read_elf_names(const fs::path& file) {
  const ElfFile elf(file, O_RDONLY);
  if (!elf.is_dynamic()) return std::nullopt;
  ElfNames names;
  for (const auto place : elf.dynamic_names(DT_SONAME)) names.soname = elf.name_at(place);
  for (const auto place : elf.dynamic_names(DT_NEEDED)) names.needed.push_back(elf.name_at(place));
  return names;
}

std::string private_name(const std::string& name, const std::string& tag) {
  return (tag + name.substr(std::min(tag.size(), name.size()))).substr(0, name.size());
}

void make_names_private(const fs::path& file, const Strings& libraries, const std::string& tag) {
  const ElfFile elf(file, O_RDWR);
  for (const auto place : elf.dynamic_names(DT_SONAME)) {
    if (!has(libraries, elf.name_at(place))) continue;
    elf.rename(place, tag);
    elf.rename_defined_versions(tag);
  }
  for (const auto place : elf.dynamic_names(DT_NEEDED)) {
    if (has(libraries, elf.name_at(place))) elf.rename(place, tag);
  }
  elf.rename_needed_versions(libraries, tag);
  elf.demote_unique_symbols();
}

}  // namespace clb
