// Does to its argument what `perf record` does, on one core, and prints the records that are no samples.
#define _GNU_SOURCE
#include <linux/perf_event.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGE = 4096, RING_PAGES = 64 };

static void print_record(const struct perf_event_header* header) {
  const uint32_t* words = (const uint32_t*)(header + 1);
  const char* bytes = (const char*)words;
  if (header->type == PERF_RECORD_COMM)
    printf("%s %u %s\n", header->misc & PERF_RECORD_MISC_COMM_EXEC ? "exec" : "name", words[0], bytes + 8);
  if (header->type == PERF_RECORD_FORK) printf("fork %u of %u\n", words[0], words[1]);
  if (header->type == PERF_RECORD_EXIT) printf("exit %u\n", words[0]);
  if (header->type == PERF_RECORD_SWITCH) puts("switch");
  if (header->type != PERF_RECORD_MMAP2) return;
  printf("map %s ", strrchr(bytes + 64, '/') + 1);
  for (int index = 0; header->misc & PERF_RECORD_MISC_MMAP_BUILD_ID && index < bytes[32]; index++)
    printf("%02x", (unsigned char)bytes[36 + index]);
  puts("");
}

int main(int argc, char** argv) {
  const cpu_set_t first_core = {{1}};
  sched_setaffinity(0, sizeof first_core, &first_core);
  int go[2];
  pipe(go);
  const pid_t child = fork();
  if (child == 0) {
    read(go[0], go, 1);
    execv(argv[1], argv + 1);
  }
  struct perf_event_attr attributes = {
      .size = sizeof attributes, .sample_period = 100003, .sample_type = PERF_SAMPLE_TID};
  attributes.disabled = attributes.enable_on_exec = attributes.inherit = 1;
  attributes.mmap = attributes.mmap2 = attributes.build_id = attributes.comm = attributes.comm_exec = 1;
  attributes.task = attributes.context_switch = 1;
  const int event = syscall(SYS_perf_event_open, &attributes, child, 0, -1, 0);
  const struct perf_event_mmap_page* ring =
      mmap(NULL, PAGE * (1 + RING_PAGES), PROT_READ | PROT_WRITE, MAP_SHARED, event, 0);
  write(go[1], "", 1);
  wait(NULL);

  unsigned samples[2] = {0};
  for (uint64_t at = 0; at < ring->data_head;) {
    const struct perf_event_header* header = (const void*)((const char*)ring + PAGE + at);
    if (header->type == PERF_RECORD_SAMPLE) samples[*(const pid_t*)(header + 1) != child]++;
    print_record(header);
    at += header->size;
  }
  printf("samples of both %d\n", samples[0] > 0 && samples[1] > 0);
}
