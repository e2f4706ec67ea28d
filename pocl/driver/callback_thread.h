// The thread that calls the program's callbacks, in the order in which they became due. It starts with the
// first of them, and again in a forked child.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

void clb_call_later(void (*function)(void*), void* argument);
// Makes the calls for which no thread could be started. The caller must hold no lock.
void clb_make_stranded_calls(void);

#ifdef __cplusplus
}
#endif
