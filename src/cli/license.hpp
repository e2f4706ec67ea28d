#pragma once

#include "cli/context.hpp"
#include "plan/channel_spec.hpp"

namespace clb {

// Returns if the runtime has no such terms, or the user accepts them. It shows them, and asks unless
// --accept-license was given.
void have_license_accepted(Context& context, const ChannelSpec& spec);

}  // namespace clb
