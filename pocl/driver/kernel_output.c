// Writes the output of a kernel's printf calls.
#include <errno.h>
#include <unistd.h>

#include "pocl_cl.h"

void clb_print(const char* text, size_t size) {
  while (size > 0) {
    const ssize_t written = write(STDOUT_FILENO, text, size);
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) {
      POCL_MSG_WARN("A kernel's output was lost\n");
      return;
    }
    text += written;
    size -= written;
  }
}
