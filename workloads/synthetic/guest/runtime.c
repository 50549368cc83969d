// What every synthetic workload is linked with. It starts the threads, sets up the data outside the region
// of interest, and serves the operations that need the C library.
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <pmusim.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
#if RANKS
#include <mpi.h>
#endif

typedef unsigned long word;
enum { MAIN, PARALLEL, INTERLEAVE, UNTOUCHED };
enum { LINE = 64, PAGE = 4096, FILE_SIZE = 64 << 20, MOST_THREADS = 256 };

struct data {
  char* start;
  word size, copy_size, is_private, huge_pages, placement, ring_stride;
};

// The generated code has these.
extern const struct {
  word threads, largest_transfer, data_count;
  struct data data[];
} pmusim_workload;
void pmusim_initialise(word thread);
void pmusim_run_phases(word thread);

static pthread_barrier_t barrier;
static struct {
  _Alignas(128) atomic_ulong arrived;
  _Alignas(128) atomic_ulong generation;
  _Alignas(128) atomic_int started;
} spinning;
static int threads_fit_cores;
static __thread int file;
static __thread char* buffer;
static __thread word position, random_state;

void pmusim_mutex_lock(pthread_mutex_t* lock) { pthread_mutex_lock(lock); }
void pmusim_mutex_unlock(pthread_mutex_t* lock) { pthread_mutex_unlock(lock); }

void pmusim_spin_lock(atomic_int* lock) {
  do {
    while (atomic_load_explicit(lock, memory_order_relaxed)) {
    }
  } while (atomic_exchange_explicit(lock, 1, memory_order_acquire));
}

void pmusim_spin_unlock(atomic_int* lock) { atomic_store_explicit(lock, 0, memory_order_release); }

#if RANKS
void pmusim_barrier(void) { MPI_Barrier(MPI_COMM_WORLD); }
void pmusim_spin_barrier(void) { MPI_Barrier(MPI_COMM_WORLD); }

// Round a ring.
void pmusim_exchange(word size) {
  const int rank = pmusim_world.rank, ranks = pmusim_world.group.size;
  MPI_Sendrecv_replace(buffer, size, MPI_BYTE, (rank + 1) % ranks, 0, (rank + ranks - 1) % ranks, 0,
                       MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

void pmusim_allreduce(word size) {
  MPI_Allreduce(MPI_IN_PLACE, buffer, size / 8, MPI_LONG, MPI_BXOR, MPI_COMM_WORLD);
}
#else
void pmusim_barrier(void) { pthread_barrier_wait(&barrier); }

void pmusim_spin_barrier(void) {
  const word generation = atomic_load_explicit(&spinning.generation, memory_order_relaxed);
  if (atomic_fetch_add(&spinning.arrived, 1) + 1 == (generation + 1) * pmusim_workload.threads)
    atomic_store(&spinning.generation, generation + 1);
  while (atomic_load_explicit(&spinning.generation, memory_order_acquire) == generation) {
  }
}
#endif

// Spins if it can, so that no wake-up is added to a short run.
void pmusim_meet(void) { threads_fit_cores ? pmusim_spin_barrier() : pmusim_barrier(); }

void pmusim_null_call(void) { syscall(SYS_getppid); }
void pmusim_release(char* start, word size) { madvise(start, size, MADV_DONTNEED); }

void pmusim_sleep(word nanoseconds) {
  nanosleep(&(struct timespec){nanoseconds / 1000000000, nanoseconds % 1000000000}, NULL);
}

static word next_offset(word size, int at_random) {
  random_state = random_state * 6364136223846793005 + 1;
  if (at_random) return (random_state >> 32) % (FILE_SIZE / size) * size;
  if (position + size > FILE_SIZE) position = 0;
  return (position += size) - size;
}

void pmusim_read(word size, int at_random) {
  if (pread(file, buffer, size, next_offset(size, at_random)) < 0) err(1, "read");
}

void pmusim_write(word size, int at_random) {
  if (pwrite(file, buffer, size, next_offset(size, at_random)) < 0) err(1, "write");
}

void pmusim_fsync(void) { fsync(file); }

// The file has no name, so the run folder does not keep it.
static void open_file(word thread) {
  char name[32];
  snprintf(name, sizeof name, "/tmp/workload-%lu", thread);
  file = open(name, O_RDWR | O_CREAT, 0600);
  if (file < 0 || unlink(name) != 0 || ftruncate(file, FILE_SIZE) != 0) err(1, "%s", name);
  buffer = memset(malloc(pmusim_workload.largest_transfer), 1, pmusim_workload.largest_transfer);
  pmusim_keep(buffer);
  random_state = thread;
}

// A ring visits its nodes in the order of a full-period generator, so that it can be written in address
// order.
static word next_node(word node, word nodes) {
  const word mask = ~0UL >> __builtin_clzl((nodes - 1) | 1);
  do node = (node * 6364136223846793005 + 1442695040888963407) & mask;
  while (node >= nodes);
  return node;
}

char* pmusim_ring_start(char* start, word nodes, word stride, word seed, word thread) {
  const word mixed = (seed * MOST_THREADS + thread) * 0x9e3779b97f4a7c15;
  return start + (mixed >> 32) % nodes * stride;
}

// Touches the bytes from `begin` to `end` of one copy, which leaves as many of them cached as fit.
static void fill(const struct data* data, char* copy, word begin, word end) {
  for (word at = begin; at < end; at += PAGE) ((volatile char*)copy)[at] = 0;
  const word stride = data->ring_stride;
  for (word at = begin; stride == 0 && at < end && at < data->size; at += LINE)
    (void)((volatile char*)copy)[at];
  if (stride == 0) return;
  const word nodes = (data->size - 8) / stride + 1;
  for (word node = (begin + stride - 1) / stride; node < nodes && node * stride < end; node++)
    *(char**)(copy + node * stride) = copy + next_node(node, nodes) * stride;
}

static void set_up(const struct data* data, word thread) {
  const word threads = pmusim_workload.threads;
  if (RANKS && data->placement != UNTOUCHED) {
    fill(data, data->start + (data->is_private ? thread * data->copy_size : 0), 0, data->size);
  } else if (data->placement == PARALLEL && data->is_private) {
    fill(data, data->start + thread * data->copy_size, 0, data->size);
  } else if (data->placement == PARALLEL) {
    const word pages = data->copy_size / PAGE;
    fill(data, data->start, pages * thread / threads * PAGE, pages * (thread + 1) / threads * PAGE);
  } else if (data->placement != UNTOUCHED && thread == 0) {
    for (word copy = 0; copy < (data->is_private ? threads : 1); copy++)
      fill(data, data->start + copy * data->copy_size, 0, data->size);
  }
}

static void advise(const struct data* data) {
  const word size = data->copy_size * (data->is_private ? pmusim_workload.threads : 1);
  const word all_nodes = ~0UL;
  const int interleave = 3;
  if (data->huge_pages) madvise(data->start, size, MADV_HUGEPAGE);
  if (data->placement == INTERLEAVE) syscall(SYS_mbind, data->start, size, interleave, &all_nodes, 64, 0);
}

void* pmusim_thread(void* argument) {
  const word thread = (word)argument;
  for (word index = 0; index < pmusim_workload.data_count; index++)
    set_up(&pmusim_workload.data[index], thread);
  if (pmusim_workload.largest_transfer != 0) open_file(thread);
  pmusim_initialise(thread);
  pmusim_barrier();
  pmusim_meet();
  if (thread == 0) {
    pmusim_start();
    atomic_store_explicit(&spinning.started, 1, memory_order_relaxed);
  }
  if (RANKS) pmusim_barrier();
  while (!RANKS && thread != 0 && !atomic_load_explicit(&spinning.started, memory_order_relaxed))
    if (!threads_fit_cores) sched_yield();
  do pmusim_run_phases(thread);
  while (ENDLESS);
  if (thread == 0) pmusim_stop();
  return NULL;
}

// So that the region of interest takes no page fault for code.
static void touch_program(void) {
  extern const volatile char __executable_start[], _edata[];
  for (const volatile char* page = __executable_start; page < _edata; page += PAGE)
    if (madvise((void*)page, PAGE, MADV_NORMAL) == 0) (void)*page;
}

int main(void) {
  touch_program();
  const word threads = pmusim_workload.threads;
  cpu_set_t cores;
  threads_fit_cores = sched_getaffinity(0, sizeof cores, &cores) == 0 && threads <= (word)CPU_COUNT(&cores);
  pthread_barrier_init(&barrier, NULL, threads);
  for (word index = 0; index < pmusim_workload.data_count; index++) advise(&pmusim_workload.data[index]);
#if RANKS
  MPI_Init(NULL, NULL);
  pmusim_thread((void*)(word)pmusim_world.rank);
  return MPI_Finalize();
#endif
  for (word thread = 1; thread < threads; thread++) {
    pthread_t id;
    if (pthread_create(&id, NULL, pmusim_thread, (void*)thread) != 0)
      errx(1, "cannot start thread %lu", thread);
  }
  pmusim_thread(0);
}
