#pragma once

#include "base/json.hpp"
#include "store/generation.hpp"

namespace clb {

void to_json(Json& json, const Generation& generation);
void from_json(const Json& json, Generation& generation);

}  // namespace clb
