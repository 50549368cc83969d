// Forks COUNT children, one at a time, of a process that has touched 100 MB. Each writes to one page.
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIZE = 100 << 20, PAGE = 4096 };

int main(int argc, char** argv) {
  const int count = argc > 1 ? atoi(argv[1]) : 1000;
  volatile char* memory = malloc(SIZE);
  for (long at = 0; at < SIZE; at += PAGE) memory[at] = 1;
  int sum = 0;
  for (long child = 0; child < count; child++) {
    if (fork() == 0) _exit(++memory[child * PAGE % SIZE]);
    int status = 0;
    wait(&status);
    sum += WEXITSTATUS(status);
  }
  printf("%d\n", sum);
}
