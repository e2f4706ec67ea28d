// Detects the device's CPUs, memory and caches. driver.cmake builds this in place of upstream's version,
// which either needs hwloc or counts every CPU that the machine could ever have. Our hwloc would clash with
// the one that an MPI library loads.
#include <unistd.h>

#include "pocl_cl.h"
#include "resource_limits.h"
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
  // If the cache size is unknown these are zero, and PoCL picks its own sizes.
  device->local_mem_size = device->max_constant_buffer_size = own_cache;
  return 0;
}
