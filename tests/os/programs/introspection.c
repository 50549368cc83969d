// Checks the files of /proc against what the program knows by other means.
#include <dirent.h>
#include <elf.h>
#include <locale.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "show.h"

static char text[1 << 16];

static long read_file(pid_t process, const char* name) {
  snprintf(text, sizeof text, "/proc/%d/%s", process, name);
  const int file = open(text, O_RDONLY);
  if (file < 0) return -1;
  long size = 0;
  for (long count = 1; count > 0; size += count) count = read(file, text + size, sizeof text - 1 - size);
  close(file);
  text[size] = 0;
  return size;
}

static long status_field(pid_t process, const char* name) {
  read_file(process, "status");
  return atol(strstr(text, name) + strlen(name));
}

static int count_entries(const char* folder) {
  int count = 0;
  DIR* listing = opendir(folder);
  for (struct dirent* entry; (entry = readdir(listing));) count += entry->d_name[0] != '.';
  closedir(listing);
  return count;
}

static void show_mapping_at(const void* address) {
  read_file(getpid(), "maps");
  for (char* line = strtok(text, "\n"); line; line = strtok(NULL, "\n")) {
    unsigned long begin = 0, end = 0;
    char access[5] = "", name[256] = "";
    sscanf(line, "%lx-%lx %4s %*x %*s %*u %255s", &begin, &end, access, name);
    if (begin <= (unsigned long)address && (unsigned long)address < end)
      printf("%s %s\n", access, name[0] == '/' ? "a file" : name);
  }
}

static void of_itself(char** argv) {
  const pid_t self = getpid();
  show_mapping_at(show_mapping_at);
  show_mapping_at(&self);
  show_mapping_at(malloc(8));
  read_file(self, "cmdline");
  SHOW(strcmp(text, argv[0]));
  read_file(self, "exe");
  SHOW(memcmp(text, ELFMAG, SELFMAG));
  const long size = read_file(self, "auxv");
  for (const Elf64_auxv_t* entry = (void*)text; (char*)entry < text + size; entry++)
    if (entry->a_type == AT_ENTRY) SHOW(entry->a_un.a_val == getauxval(AT_ENTRY));

  const long before = status_field(self, "VmRSS:");
  char* memory = mmap(NULL, 8 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(memory, 8 << 20, MADV_NOHUGEPAGE);
  memset(memory, 1, 4 << 20);
  SHOW((status_field(self, "VmRSS:") - before + 1024) / 2048);
  unsigned char resident[2];
  mincore(memory + (4 << 20) - 4096, 8192, resident);
  SHOW(resident[0] * 10 + resident[1]);
  long pages = 0;
  read_file(self, "statm");
  sscanf(text, "%ld", &pages);
  SHOW(pages * 4 == status_field(self, "VmSize:"));

  const int open_before = count_entries("/proc/self/fd");
  dup2(open("made", O_CREAT | O_RDWR, 0600), 30);
  SHOW(count_entries("/proc/self/fd") - open_before);
  text[readlink("/proc/self/fd/30", text, sizeof text)] = 0;
  puts(strrchr(text, '/'));
  SHOW(count_entries("/proc/self/task"));
  SHOW(access("/proc/self/cwd/made", F_OK));
}

static void of_a_child(void) {
  int ends[2];
  pipe(ends);
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_NAME, "a (b) c");
    write(ends[1], "", 1);
    for (;;) pause();
  }
  read(ends[0], text, 1);
  read_file(child, "comm");
  fputs(text, stdout);
  SHOW(status_field(child, "PPid:") == getpid());
  kill(child, SIGKILL);
  waitid(P_PID, child, &(siginfo_t){0}, WEXITED | WNOWAIT);
  read_file(child, "stat");
  char state = 0;
  int parent = 0;
  sscanf(strrchr(text, ')'), ") %c %d", &state, &parent);
  printf("%c %d\n", state, parent == getpid());
  wait(NULL);
  SHOW(read_file(child, "stat"));
}

int main(int argc, char** argv) {
  of_itself(argv);
  of_a_child();
  SHOW(setlocale(LC_ALL, "C.UTF-8") != NULL);
  SHOW(mbstowcs(NULL, "\xc3\xa9t\xc3\xa9", 0));
  puts("done");
}
