// The interpreter of arm64 programs in an emulated root. binfmt_misc cannot pass options, and qemu's default
// CPU, with SVE and pointer authentication, is far slower to emulate. With flag P, the arguments are the
// program's path and then its argv.
#include <stdio.h>
#include <unistd.h>

int main(int count, char** given) {
  char* arguments[count + 5];
  int used = 0;
  arguments[used++] = "qemu-aarch64";
  arguments[used++] = "-cpu";
  arguments[used++] = "neoverse-n1";
  arguments[used++] = "-0";
  arguments[used++] = given[2];
  arguments[used++] = given[1];
  for (int i = 3; i <= count; ++i) arguments[used++] = given[i];
  execv("/qemu-aarch64", arguments);
  perror("/qemu-aarch64");
  return 127;
}
