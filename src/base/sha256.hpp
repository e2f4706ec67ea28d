#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace clb {

// Digests are 64 lower-case hex digits.
class Sha256 {
 public:
  Sha256();
  void add(std::string_view bytes);
  std::string finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

std::string sha256_of(std::string_view bytes);
std::string sha256_of_file(const std::filesystem::path& path);

// Returns a digest that a person wrote, trimmed and in lower case. Returns nothing if it is not valid.
std::optional<std::string> parse_sha256(std::string_view text);

}  // namespace clb
