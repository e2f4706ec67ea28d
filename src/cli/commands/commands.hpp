#pragma once

#include "cli/command.hpp"

namespace clb {

// Each command is defined in the file of its name.
CommandSpec bench_command();
CommandSpec check_command();
CommandSpec compile_command();
CommandSpec doctor_command();
CommandSpec env_command();
CommandSpec export_command();
CommandSpec fetch_command();
CommandSpec gc_command();
CommandSpec import_command();
CommandSpec info_command();
CommandSpec install_command();
CommandSpec link_command();
CommandSpec list_command();
CommandSpec new_command();
CommandSpec print_manual_command();
CommandSpec privileged_step_command();
CommandSpec rollback_command();
CommandSpec run_command();
CommandSpec status_command();
CommandSpec uninstall_command();
CommandSpec unlink_command();
CommandSpec upgrade_command();
CommandSpec use_command();
CommandSpec verify_command();

}  // namespace clb
