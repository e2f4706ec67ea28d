#pragma once

#include "cli/context.hpp"
#include "plan/channel_spec.hpp"

namespace clb {

// Shows the runtime's licence, if it has one to accept, and asks unless --accept-license was given. Throws if
// the user does not accept.
void have_license_accepted(Context& context, const ChannelSpec& spec);

}  // namespace clb
