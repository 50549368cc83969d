// For LD_PRELOAD. Samples the call stack on SIGPROF, in each process, and appends it to profile.folded.
// backtrace needs -funwind-tables, here and in the program.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

enum { MOST_SAMPLES = 1 << 16, MOST_FRAMES = 32, OWN_FRAMES = 2 };  // the handler's, and the kernel's

static struct Sample {
  int depth;
  void* frames[MOST_FRAMES];
} samples[MOST_SAMPLES];
static atomic_uint taken;

static void take_sample(int signal) {
  (void)signal;
  struct Sample* sample = &samples[taken++ % MOST_SAMPLES];
  sample->depth = backtrace(sample->frames, MOST_FRAMES);
}

// A child of fork has no timer, and its parent's samples.
static void start_timer(void) {
  taken = 0;
  setitimer(ITIMER_PROF, &(struct itimerval){{0, 10000}, {0, 10000}}, NULL);
}

__attribute__((constructor)) static void start_profiler(void) {
  take_sample(0);  // the first loads the unwinder, which a handler must not
  sigaction(SIGPROF, &(struct sigaction){.sa_handler = take_sample, .sa_flags = SA_RESTART}, NULL);
  pthread_atfork(NULL, NULL, start_timer);
  start_timer();
}

// Each process has its modules at other addresses, so a frame is written as MODULE+0xOFFSET.
static void write_frame(FILE* file, const char* address) {
  Dl_info place;
  if (dladdr(address, &place))
    fprintf(file, "%s+%#tx", place.dli_fname, address - (const char*)place.dli_fbase);
  else
    fprintf(file, "%p", (const void*)address);
}

__attribute__((destructor)) static void stop_profiler(void) {
  setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
  FILE* file = fopen("profile.folded", "a");
  if (!file) abort();
  setvbuf(file, NULL, _IOLBF, 0);  // so that two processes' lines do not mix
  for (unsigned i = 0; i < taken && i < MOST_SAMPLES; i++) {
    for (int frame = samples[i].depth; frame-- > OWN_FRAMES;) {
      const int is_caller = frame > OWN_FRAMES;
      write_frame(file, (const char*)samples[i].frames[frame] - is_caller);
      fputs(is_caller ? ";" : " 1\n", file);
    }
  }
  fclose(file);
}
