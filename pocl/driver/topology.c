// The CPUs, memory and caches of the device. driver.cmake builds it in place of upstream's, which either
// needs hwloc or counts every CPU that the machine could ever have. hwloc clashes with the one that an MPI
// brings.
#include <unistd.h>

#include "allowance.h"
#include "pocl_cl.h"
#include "topology/pocl_topology.h"

static size_t known_size(int name) {
  const long value = sysconf(name);
  return value > 0 ? value : 0;
}

int pocl_topology_detect_device_info(cl_device_id device) {
  device->max_compute_units = clb_allowed_cpus();
  device->global_mem_size = clb_allowed_memory();

  const size_t own_cache = known_size(_SC_LEVEL2_CACHE_SIZE);
  const size_t last_cache = max(known_size(_SC_LEVEL3_CACHE_SIZE), own_cache);
  device->global_mem_cache_type = CL_READ_WRITE_CACHE;
  device->global_mem_cacheline_size = HOST_CPU_CACHELINE_SIZE;
  device->global_mem_cache_size = last_cache > 0 ? last_cache : 1 << 20;
  // With zero, PoCL picks sizes of its own.
  device->local_mem_size = device->max_constant_buffer_size = own_cache;
  return 0;
}
