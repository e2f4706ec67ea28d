// The first unit of the translator: its classes for SPIR-V's instructions, and its name mangler.
// clang-format off
#include "prelude.hpp"

#include <libSPIRV/SPIRVBasicBlock.cpp>
#include <libSPIRV/SPIRVDebug.cpp>
#include <libSPIRV/SPIRVEntry.cpp>
#include <libSPIRV/SPIRVError.cpp>
#include <libSPIRV/SPIRVFunction.cpp>
#include <libSPIRV/SPIRVInstruction.cpp>
#include <libSPIRV/SPIRVModule.cpp>
#include <libSPIRV/SPIRVStream.cpp>
#include <libSPIRV/SPIRVType.cpp>
#include <libSPIRV/SPIRVValue.cpp>
#include <Mangler/FunctionDescriptor.cpp>
#include <Mangler/Mangler.cpp>
#include <Mangler/ManglingUtils.cpp>
#include <Mangler/ParameterType.cpp>
#include <LLVMSPIRVOpts.cpp>
