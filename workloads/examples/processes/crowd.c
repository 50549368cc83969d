// Keeps COUNT children waiting at once: a third each for a pipe, a semaphore and a time. Then it ends them,
// the youngest first.
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char** argv) {
  const int count = argc > 1 ? atoi(argv[1]) : 1000;
  pid_t* children = calloc(count, sizeof *children);
  sem_t* turns = mmap(NULL, count * sizeof *turns, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  int silent[2];
  if (pipe(silent) != 0) return 1;
  for (int child = 0; child < count; child++) {
    sem_init(&turns[child], 1, 0);
    children[child] = fork();
    if (children[child] < 0) return 1;
    if (children[child] > 0) continue;
    char letter;
    if (child % 3 == 0) sem_wait(&turns[child]);
    if (child % 3 == 1) _exit((int)read(silent[0], &letter, 1));
    if (child % 3 == 2) sleep(3600);
    _exit(0);
  }
  int ended = 0;
  for (int child = count - 1; child >= 0; child--) {
    if (child % 3 == 0)
      sem_post(&turns[child]);
    else
      kill(children[child], SIGTERM);
    ended += wait(NULL) == children[child];
  }
  printf("%d\n", ended);
  free(children);
}
