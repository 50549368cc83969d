// Makes COUNT mappings of a page that cannot be merged, touches each, and removes them.
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { PAGE = 4096 };

int main(int argc, char** argv) {
  const int count = argc > 1 ? atoi(argv[1]) : 50000;
  char** pages = malloc(count * sizeof *pages);
  int sum = 0;
  for (int index = 0; index < count; index++) {
    pages[index] =
        mmap(NULL, PAGE, PROT_READ | (index % 2 ? PROT_WRITE : 0), MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages[index] == MAP_FAILED) abort();
    sum += 1 + *(volatile char*)pages[index];
  }
  for (int index = 0; index < count; index++) munmap(pages[index], PAGE);
  free(pages);
  printf("%d\n", sum);
}
