// Works in a library. With `all`, it also loads two plug-ins in turn, and reads from a child.
#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

unsigned long mix(unsigned long (*callback)(unsigned long), int steps);

__attribute__((noipa)) static unsigned long multiply(unsigned long value) {
  for (int step = 0; step < 30000; step++) value = value * value + 1;
  return value;
}

static void use_plugin(const char* file, const char* function, int steps) {
  void* plugin = dlopen(file, RTLD_LAZY);
  if (!plugin) exit(puts(dlerror()) != EOF);
  printf("%d\n", ((int (*)(int))dlsym(plugin, function))(steps));
  dlclose(plugin);
}

int main(int argc, char** argv) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  if (argc > 1 && strcmp(argv[1], "where") == 0) return printf("%p %p\n", main, printf) < 0;
  printf("%lu %f\n", mix(multiply, 5000), cbrt(argc));
  if (argc == 1) return 0;
  use_plugin("./first.so", "first_work", 1000);
  use_plugin("./second.so", "second_work", 3000);
  int ends[2];
  pipe(ends);
  if (fork() == 0) {
    dup2(ends[1], 1);
    execl("./child", "child", NULL);
    _exit(9);
  }
  close(ends[1]);
  char line[64] = "";
  read(ends[0], line, sizeof line - 1);
  int status = 0;
  wait(&status);
  printf("the child said %sand gave %d\n", line, WEXITSTATUS(status));
}
