// Scenes for the kernel, storage, power states and the PMU.
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scene.h"

static char buffer[64 * 1024];

static void work(void) { MEASURE(spend(10000)); }

static void system_calls(void) { MEASURE(TIMES(50) getppid()); }

static void copies(void) {
  const int zeros = open("/dev/zero", O_RDONLY);
  MEASURE(TIMES(4) if (read(zeros, buffer, sizeof buffer) < 0) abort());
}

static void ignore(int) {}

static void signals(void) {
  signal(SIGUSR1, ignore);
  MEASURE(TIMES(20) raise(SIGUSR1));
}

static void page_faults(void) { MEASURE(map_and_touch(32 * kPage)); }

static void nothing(void) {}

static void forks(void) {
  map_and_touch(number[0] * kPage);
  MEASURE(if (fork() == 0) _exit(0); wait(0));
}

static void executions(void) {
  MEASURE(if (vfork() == 0) execl("/proc/self/exe", "", "nothing", NULL); wait(0));
}

static void migrations(void) {
  MEASURE(TIMES(20) {
    cpu_set_t cores = {0};
    CPU_SET(time_ % 2, &cores);
    sched_setaffinity(0, sizeof cores, &cores);
  });
}

static void* divide(void*) {
  spend(number[0]);
  return 0;
}

static void four_threads(void) {
  pthread_t threads[4];
  MEASURE(TIMES(4) if (pthread_create(&threads[time_], 0, divide, 0) != 0) exit(1);
          TIMES(4) pthread_join(threads[time_], 0));
}

static void naps(void) { MEASURE(TIMES(4) usleep(number[0])); }

static void nap_then_work(void) {
  pmusim_start();
  usleep(500);
  spend(20000);
}

static int uncached_file(void) {
  const int file = open("file", O_RDWR | O_CREAT, 0600);
  TIMES(8) if (write(file, buffer, sizeof buffer) < 0) abort();
  fsync(file);
  posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
  lseek(file, 0, SEEK_SET);
  return file;
}

static void file_reads(void) {
  const int file = uncached_file();
  pmusim_start();
  while (read(file, buffer, kPage) > 0) continue;
}

static void queued_reads(void) {
  const int file = uncached_file();
  pmusim_start();
  TIMES(8) posix_fadvise(file, time_ * sizeof buffer, kPage, POSIX_FADV_WILLNEED);
  TIMES(8) if (pread(file, buffer, 1, time_ * sizeof buffer) < 0) abort();
}

static void synced_write(void) {
  const int file = uncached_file();
  MEASURE(if (write(file, buffer, kPage) < 0) abort(); fsync(file));
}

static void ring_in_l1(void) {
  void** node = make_ring(256, kLine, 256);
  MEASURE(node = chase(node, 20000));
}

int main(int, char** arguments) {
  static const Scene scenes[] = {SCENE(work),
                                 SCENE(system_calls),
                                 SCENE(copies),
                                 SCENE(signals),
                                 SCENE(page_faults),
                                 SCENE(migrations),
                                 SCENE(four_threads),
                                 SCENE(naps),
                                 SCENE(nap_then_work),
                                 SCENE(file_reads),
                                 SCENE(queued_reads),
                                 SCENE(synced_write),
                                 SCENE(ring_in_l1),
                                 SCENE(nothing),
                                 SCENE(forks),
                                 SCENE(executions),
                                 {0}};
  return play_chosen(scenes, arguments);
}
