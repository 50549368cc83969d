#include <stdio.h>

static __thread int calls = 40;

__attribute__((constructor)) static void arrive(void) { puts(NAME " arrives"); }
__attribute__((destructor)) static void leave(void) { puts(NAME " leaves"); }

int WORK(int steps) {
  for (volatile int step = 0; step < steps; step++) continue;
  return ++calls;
}
