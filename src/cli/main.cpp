#include "cli/run_tool.hpp"

int main(int argc, char** argv) {
  return clb::run_tool({argv + 1, argv + argc});
}
