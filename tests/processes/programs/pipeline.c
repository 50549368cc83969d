// A slow child feeds its parent through a pipe.
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

volatile unsigned long divisor = 3;

__attribute__((noipa)) unsigned long produce(unsigned long value) {
  for (int step = 0; step < 4000; step++) value = ~value / divisor;
  return value;
}

__attribute__((noipa)) unsigned long consume(int source) {
  unsigned long sum = 0;
  for (unsigned long value; read(source, &value, sizeof value) > 0;) sum += value;
  return sum;
}

int main(void) {
  int ends[2];
  pipe(ends);
  if (fork() == 0) {
    for (unsigned long item = 0; item < 30; item++) write(ends[1], &(unsigned long){produce(item)}, 8);
    return 0;
  }
  close(ends[1]);
  printf("%lu\n", consume(ends[0]));
  wait(NULL);
}
