#pragma once

#include "base/json.hpp"
#include "store/generation.hpp"

namespace clb {

void to_json(Json& json, const Generation& generation);
void from_json(const Json& json, Generation& generation);

// Validates a generation that was read from JSON. Its names become paths that root deletes, and variables
// that a shell sets.
void check_generation(const Generation& generation, const std::string& origin);

}  // namespace clb
