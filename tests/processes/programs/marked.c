// A library that marks a region of its own.
#include <pmusim.h>

void work(void) {
  volatile int word;
  for (int step = 0; step < 10000; step++) word = step;
  pmusim_start();
  for (int step = 0; step < 1000; step++) word = step;
  pmusim_stop();
}
