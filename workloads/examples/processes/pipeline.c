// A child works in a shared library, and its parent waits for the results on a pipe.
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BATCHES = 20, BATCH = 1000 };

unsigned long sum_of_digits(unsigned long number);

static void produce(int sink) {
  for (unsigned long batch = 0; batch < BATCHES; batch++) {
    unsigned long sum = 0;
    for (unsigned long item = 0; item < BATCH; item++) sum += sum_of_digits(batch * BATCH + item);
    if (write(sink, &sum, sizeof sum) != sizeof sum) abort();
  }
}

int main(void) {
  int ends[2];
  if (pipe(ends) != 0) abort();
  if (fork() == 0) {
    produce(ends[1]);
    return 0;
  }
  close(ends[1]);
  unsigned long total = 0;
  for (unsigned long sum = 0; read(ends[0], &sum, sizeof sum) > 0;) total += sum;
  wait(NULL);
  printf("%lu\n", total);
}
