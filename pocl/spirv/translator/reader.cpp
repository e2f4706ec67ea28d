// The second unit of the translator: from its classes to LLVM's IR, with OpenCL C's builtins.
// clang-format off
#include "prelude.hpp"

// It cannot share a unit with SPIRVModule.cpp, which defines the same template.
#include <libSPIRV/SPIRVDecorate.cpp>
#include <VectorComputeUtil.cpp>
#include <SPIRVUtil.cpp>
#include <OCLUtil.cpp>
#include <SPIRVBuiltinHelper.cpp>
#include <SPIRVToOCL.cpp>
#include <SPIRVToOCL12.cpp>
#include <SPIRVToOCL20.cpp>
#include <SPIRVReader.cpp>
// Last, because it brings in names that clash with LLVM's.
#include <SPIRVToLLVMDbgTran.cpp>
