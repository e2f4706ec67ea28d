/* The compiler's launch_variables.cpp gives these their values. */

extern constant uint _launch_sub_group_size, _launch_required_sub_group_size;
extern constant size_t _launch_enqueued_size_x, _launch_enqueued_size_y, _launch_enqueued_size_z;
extern constant size_t _launch_shortfall_x, _launch_shortfall_y, _launch_shortfall_z;
extern constant size_t _launch_local_start, _launch_local_end, _launch_private_start, _launch_private_end;
