// A context and a queue on one device, with what it takes to run a kernel there. Every failure throws.
#pragma once

#include "probe/opencl.hpp"

namespace clb {

// An argument that is `bytes` of local memory.
struct LocalMemory {
  std::size_t bytes = 0;
};

class Kernel {
 public:
  Kernel(cl_program program, const char* name);

  cl_kernel get() const { return kernel_.get(); }

  // Takes buffers, images, LocalMemory and scalars, in the kernel's order.
  template <typename... Values>
  void set_arguments(const Values&... values) const {
    cl_uint index = 0;
    (set(index++, values), ...);
  }

 private:
  void set_bytes(cl_uint index, std::size_t size, const void* value) const;
  void set(cl_uint index, const Owned<cl_mem>& memory) const;
  void set(cl_uint index, LocalMemory local) const { set_bytes(index, local.bytes, nullptr); }
  template <typename Scalar>
  void set(cl_uint index, const Scalar& value) const {
    set_bytes(index, sizeof value, &value);
  }

  Owned<cl_kernel> kernel_;
};

class KernelRunner {
 public:
  explicit KernelRunner(cl_device_id device);

  cl_device_id device() const { return device_; }
  cl_context context() const { return context_.get(); }
  cl_command_queue queue() const { return queue_.get(); }

  // A failure quotes the build log.
  Owned<cl_program> build(std::string_view source, const std::string& options = "") const;
  Owned<cl_program> build_spirv(std::string_view module, const std::string& options) const;
  std::string build_log(cl_program program) const;
  std::size_t largest_group(const Kernel& kernel) const;

  template <typename Element>
  Owned<cl_mem> buffer(const std::vector<Element>& contents) const {
    return buffer_of(contents.data(), contents.size() * sizeof(Element));
  }
  // Only enqueues. With no `group`, the driver chooses one.
  void launch(const Kernel& kernel, const std::vector<std::size_t>& range,
              const std::vector<std::size_t>& group = {}) const;
  // Waits for what was launched.
  template <typename Element>
  void read(const Owned<cl_mem>& buffer, std::vector<Element>& into) const {
    read_bytes(buffer.get(), into.data(), into.size() * sizeof(Element));
  }

 private:
  Owned<cl_program> built(Owned<cl_program> program, const std::string& options) const;
  Owned<cl_mem> buffer_of(const void* contents, std::size_t bytes) const;
  void read_bytes(cl_mem buffer, void* into, std::size_t bytes) const;

  cl_device_id device_;
  Owned<cl_context> context_;
  Owned<cl_command_queue> queue_;
};

}  // namespace clb
