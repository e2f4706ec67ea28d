// OpenCL says that an integer division by zero, or of the least integer by -1, gives some value and no
// exception. To LLVM it is undefined, and x86 traps; catching that would take the program's SIGFPE handler.
#pragma once

namespace llvm {
class Module;
}

namespace clb_driver {

// Must come before any optimiser. Afterwards x / 0 is x, and x % 0 is 0.
void make_divisions_safe(llvm::Module& program);

}  // namespace clb_driver
