// A worker may be compiling while the process exits, and the program's own exit handlers may still call
// OpenCL. So the library's static objects, LLVM's among them, are never destroyed: driver.cmake has the
// linker send their registrations here.
extern void* __dso_handle;
int __real___cxa_atexit(void (*function)(void*), void* argument, void* library);

__attribute__((visibility("hidden"))) int __wrap___cxa_atexit(void (*destructor)(void*), void* object,
                                                              void* library) {
  return 0;
}

// PoCL prints its profile from one of these.
__attribute__((visibility("hidden"))) int __wrap_atexit(void (*function)(void)) {
  return __real___cxa_atexit((void (*)(void*))function, 0, &__dso_handle);
}
