#pragma once

#include <map>
#include <string_view>

namespace clb {

using EmbeddedFiles = std::map<std::string_view, std::string_view>;

// Returns the contents of recipes/, pocl/, kernels/ and templates/, by path from the project's root, such as
// "recipes/pocl.toml".
const EmbeddedFiles& embedded_files();

}  // namespace clb
