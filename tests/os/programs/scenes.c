// Plays the scene that its first argument names.
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <time.h>

#include "show.h"

static const char* scene;
static int is(const char* name) { return !strcmp(scene, name); }

static int recurse(long depth) {
  volatile char frame[1 << 16];
  frame[0] = 0;
  return depth == 0 ? 0 : recurse(depth - 1) + frame[0];
}

static char* reserve(size_t size, int protection) {
  return mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void endings(void) {
  sem_t never;
  sem_init(&never, 0, 0);
  int ends[2];
  pipe(ends);
  if (is("exit")) exit(300);
  if (is("abort")) abort();
  if (is("null")) *(volatile char*)16 = 0;
  if (is("constant")) *(volatile char*)"text" = 0;
  if (is("jump")) ((void (*)(void))reserve(1, PROT_READ))();
  if (is("trap")) __builtin_trap();
  if (is("overflow")) recurse(200);
  if (is("past-file")) *(volatile char*)mmap(NULL, 1, PROT_READ, MAP_PRIVATE, fileno(tmpfile()), 0);
  if (is("broken-pipe")) close(ends[0]), write(ends[1], "", 1);
  if (is("empty-pipe")) read(ends[0], &never, 1);
  if (is("futex")) sem_wait(&never);
  if (is("sleep")) nanosleep(&(struct timespec){.tv_sec = 1L << 62}, NULL);
  while (is("hog")) *reserve(1, PROT_WRITE) = 1;
  if (is("blocked")) {
    sigset_t all;
    sigfillset(&all);
    raise(SIGCHLD);
    sigprocmask(SIG_BLOCK, &all, NULL);
    kill(getpid(), SIGTERM);
    write(1, "alive", 5);
    sigprocmask(SIG_UNBLOCK, &all, NULL);
  }
}

static void surroundings(char** argv) {
  struct utsname system;
  uname(&system);
  cpu_set_t cpus;
  sched_getaffinity(0, sizeof cpus, &cpus);
  struct sysinfo information;
  sysinfo(&information);
  pthread_attr_t stack;
  printf("%s|%s|%s|%d|%s|%s|%d %ld|%lu|%d", argv[0], argv[2], environ[0], environ[1] == NULL,
         realpath("/proc/self/exe", NULL), system.machine, CPU_COUNT(&cpus), sysconf(_SC_NPROCESSORS_ONLN),
         information.totalram >> 20, pthread_getattr_np(pthread_self(), &stack));
}

static void entropy(void) {
  long drawn;
  getrandom(&drawn, sizeof drawn, 0);
  printf("%lx %lx", *(long*)getauxval(AT_RANDOM), drawn);
}

static void clocks(void) {
  sem_t never;
  sem_init(&never, 0, 0);
  time_t start = time(NULL);
  sleep(100);
  int timed_out = sem_timedwait(&never, &(struct timespec){.tv_sec = start + 300}) && errno == ETIMEDOUT;
  printf("%ld %d %ld %s", time(NULL) - start, timed_out, clock() / CLOCKS_PER_SEC, ctime(&start));
}

static void huge_requests(void) {
  char* area = reserve(1L << 45, PROT_NONE);
  mprotect(area + (1L << 44), 4096, PROT_WRITE);
  area[1L << 44] = 'x';
  printf("%d %d %d ", reserve(1L << 40, PROT_WRITE) == MAP_FAILED, reserve(-1, PROT_NONE) == MAP_FAILED,
         sbrk(1L << 40) == (void*)-1);
  printf("%ld ", write(open("/dev/null", O_WRONLY), area + (1L << 44), 1L << 40));
  printf("%ld ", read(0, area, 1L << 40) == -1 && errno == EFAULT);
  printf("%ld ", read(0, area + (1L << 44), 1L << 40));
  printf("%d", ftruncate(fileno(tmpfile()), 1L << 60) == -1 && errno == EFBIG);
}

static void parallel_sum(void) {
  int sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int term = 1; term <= 100; ++term) sum += term;
  printf("%d", sum);
}

int main(int argc, char** argv) {
  scene = argv[1];
  endings();
  if (is("surroundings")) surroundings(argv);
  if (is("entropy")) entropy();
  if (is("openmp")) parallel_sum();
  if (is("clocks")) clocks();
  if (is("huge")) huge_requests();
  if (is("deep")) setrlimit(RLIMIT_STACK, &(struct rlimit){64 << 20, RLIM_INFINITY}), recurse(200);
  for (int round = 0; is("unmodelled") && round < 2; ++round)
    printf("%d%d", syscall(SYS_ptrace, 0, 0, 0, 0) == -1 && errno == ENOSYS, syscall(SYS_rseq) == -1);
}
