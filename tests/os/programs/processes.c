// Makes, changes and waits for processes. Its output holds no number that the system chooses.
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/shm.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "show.h"

extern char** environ;

#define IN_CHILD(...)        \
  ({                         \
    const pid_t id = fork(); \
    if (id == 0) {           \
      __VA_ARGS__;           \
      _exit(0);              \
    }                        \
    id;                      \
  })

static int status_of(pid_t child) {
  int status = -1;
  return waitpid(child, &status, 0) == child ? status : -1;
}

static void write_file(const char* name, const char* text, mode_t mode) {
  const int file = open(name, O_WRONLY | O_CREAT | O_TRUNC, mode);
  write(file, text, strlen(text));
  close(file);
}

static void copy_on_write(void) {
  static int variable = 1;
  const int access = PROT_READ | PROT_WRITE;
  int* own = mmap(NULL, 1 << 22, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  int* shared = mmap(NULL, 4096, access, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  int* wiped = mmap(NULL, 4096, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  int* kept_back = mmap(NULL, 4096, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  own[0] = own[1 << 19] = *wiped = *kept_back = 1;
  SHOW(madvise(wiped, 4096, MADV_WIPEONFORK));
  SHOW(madvise(kept_back, 4096, MADV_DONTFORK));
  int ready[2];
  pipe(ready);
  const pid_t child = IN_CHILD(char byte; read(ready[0], &byte, 1); SHOW(own[0] + 10 * *wiped);
                               own[1 << 19] = variable = *shared = 2;
                               SHOW(status_of(IN_CHILD(_exit(own[1 << 19]++)))); SHOW(own[1 << 19]));
  own[0] = 3;
  write(ready[1], "", 1);
  SHOW(status_of(child));
  SHOW(own[0] * 1000 + own[1 << 19] * 100 + variable * 10 + *shared);
  SHOW(status_of(IN_CHILD(SHOW(msync(kept_back, 4096, MS_ASYNC)))));
}

static volatile int last_code, last_status;
static void on_child(int signal, siginfo_t* info, void* context) {
  last_code = info->si_code;
  last_status = info->si_status;
}

static void waiting(void) {
  int status = 0;
  SHOW(wait(&status));
  sigaction(SIGCHLD, &(struct sigaction){.sa_sigaction = on_child, .sa_flags = SA_SIGINFO | SA_RESTART},
            NULL);
  SHOW(status_of(IN_CHILD(_exit(300))));
  SHOW(last_code * 1000 + last_status);
  signal(SIGCHLD, SIG_DFL);

  const pid_t child = IN_CHILD(for (;;) pause());
  SHOW(waitpid(child, &status, WNOHANG));
  SHOW(waitpid(child, &status, 0x100));
  kill(child, SIGSTOP);
  SHOW(waitpid(child, &status, WUNTRACED) == child ? status : -1);
  kill(child, SIGCONT);
  SHOW(waitpid(child, &status, WCONTINUED) == child ? status : -1);
  kill(child, SIGTERM);
  siginfo_t info;
  SHOW(waitid(P_PID, child, &info, WEXITED | WNOWAIT));
  SHOW(info.si_code * 1000 + info.si_status + (info.si_pid != child));
  SHOW(kill(child, 0));
  SHOW(waitid(P_ALL, 0, &info, 0));
  struct rusage usage;
  SHOW(wait4(-1, &status, 0, &usage) == child ? status : -1);
  SHOW(kill(child, 0));

  signal(SIGCHLD, SIG_IGN);
  IN_CHILD();
  SHOW(wait(&status));
  signal(SIGCHLD, SIG_DFL);
}

static void groups(void) {
  const pid_t leader = IN_CHILD(for (;;) pause());
  const pid_t member = IN_CHILD(for (;;) pause());
  SHOW(getpgid(leader) == getpgrp());
  SHOW(setpgid(leader, leader));
  SHOW(setpgid(member, leader));
  SHOW(setpgid(getppid(), 0));
  SHOW(kill(-leader, SIGUSR1));
  for (int status = 0, turn = 0; turn < 3; turn++) SHOW(waitpid(-leader, &status, 0) < 0 ? -1 : status);
  status_of(IN_CHILD(SHOW(setsid() == getpid()); SHOW(getsid(0) == getpid()); SHOW(setsid())));

  int ends[2];
  pipe(ends);
  status_of(IN_CHILD(int armed[2]; pipe(armed);
                     IN_CHILD(prctl(PR_SET_PDEATHSIG, SIGKILL); write(armed[1], "", 1); for (;;) pause());
                     read(armed[0], ends, 1)));
  close(ends[1]);
  SHOW(read(ends[0], ends, 1));
}

static void adoption(void) {
  SHOW(prctl(PR_SET_CHILD_SUBREAPER, 1));
  status_of(
      IN_CHILD(const pid_t parent = getpid(); IN_CHILD(while (getppid() == parent) usleep(100); _exit(5))));
  int status = 0;
  SHOW(wait(&status) > 0 ? status : -1);
  prctl(PR_SET_CHILD_SUBREAPER, 0);
}

static void pipes_and_files(void) {
  int ends[2];
  pipe(ends);
  static char block[200000];
  const pid_t writer = IN_CHILD(close(ends[0]); for (;;) write(ends[1], block, sizeof block));
  close(ends[1]);
  for (long sum = 0; sum < 500000;) sum += read(ends[0], block, 3000);
  close(ends[0]);
  SHOW(status_of(writer));

  write_file("data", "abcdef", 0644);
  const int file = open("data", O_RDWR);
  struct flock lock = {.l_type = F_WRLCK};
  SHOW(fcntl(file, F_SETLK, &lock));
  status_of(IN_CHILD(read(file, block, 2); SHOW(fcntl(file, F_SETLK, &lock)); fcntl(file, F_GETLK, &lock);
                     SHOW(lock.l_pid == getppid()); mkdir("sub", 0777); chdir("sub")));
  SHOW(lseek(file, 0, SEEK_CUR));
  SHOW(access("data", R_OK));

  SHOW(mkfifo("fifo", 0600));
  const pid_t opener = IN_CHILD(write(open("fifo", O_WRONLY), "abc", 3));
  SHOW(read(open("fifo", O_RDONLY), block, 9));
  SHOW(status_of(opener));
}

static void shared_memory(void) {
  const int segment = shmget(IPC_PRIVATE, 5000, 0600);
  struct {
    pthread_mutex_t mutex;
    long count;
  }* tally = shmat(segment, NULL, 0);
  SHOW(shmctl(segment, IPC_RMID, NULL));
  pthread_mutexattr_t between;
  pthread_mutexattr_init(&between);
  pthread_mutexattr_setpshared(&between, PTHREAD_PROCESS_SHARED);
  pthread_mutexattr_setrobust(&between, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init(&tally->mutex, &between);
  for (int child = 0; child < 3; child++)
    IN_CHILD(for (int turn = 0; turn < 2000; turn++) {
      pthread_mutex_lock(&tally->mutex);
      tally->count++;
      pthread_mutex_unlock(&tally->mutex);
    });
  while (wait(NULL) > 0) continue;
  SHOW(tally->count);
  status_of(IN_CHILD(pthread_mutex_lock(&tally->mutex)));
  SHOW(pthread_mutex_lock(&tally->mutex) == EOWNERDEAD);
  pthread_mutex_unlock(&tally->mutex);
  SHOW(shmdt(tally));

  static long theirs = 5;
  const pid_t child = IN_CHILD(for (;;) pause());
  long ours = theirs = 0;
  SHOW(process_vm_readv(child, &(struct iovec){&ours, 8}, 1, &(struct iovec){&theirs, 8}, 1, 0));
  SHOW(ours);
  SHOW(process_vm_readv(child, &(struct iovec){&ours, 8}, 1, &(struct iovec){NULL, 8}, 1, 0));
  kill(child, SIGKILL);
  SHOW(status_of(child));
}

static void* execute_from_thread(void* unused) {
  execl("/proc/self/exe", "self", "thread", NULL);
  return NULL;
}

static void executing(void) {
  char self[4096] = "#!";
  const long length = readlink("/proc/self/exe", self + 2, sizeof self - 20);
  dup2(1, 20);
  dup3(1, 21, O_CLOEXEC);
  signal(SIGUSR1, SIG_IGN);
  signal(SIGUSR2, exit);
  SHOW(status_of(IN_CHILD(execve(self + 2, (char*[]){"self", "a b", "", NULL}, (char*[]){"X=1", NULL}))));
  SHOW(status_of(
      IN_CHILD(pthread_t thread; pthread_create(&thread, NULL, execute_from_thread, NULL); pause())));

  strcpy(self + 2 + length, "  one two \nbody\n");
  write_file("script", self, 0755);
  write_file("nested", "#!./script\n", 0755);
  write_file("text", "echo\n", 0755);
  SHOW(status_of(IN_CHILD(execl("./nested", "ignored", "three", NULL))));
  for (const char** name = (const char*[]){"missing", "data", "text", "sub", "data/x", NULL}; *name; name++)
    SHOW(execl(*name, *name, NULL));

  const int copy = memfd_create("copy", 0);
  for (const int original = open("/proc/self/exe", O_RDONLY); sendfile(copy, original, NULL, 1 << 20) > 0;)
    continue;
  SHOW(status_of(IN_CHILD(fexecve(copy, (char*[]){"self", "nameless", NULL}, environ))));

  pid_t child = 0;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addclose(&actions, 20);
  SHOW(posix_spawn(&child, "/proc/self/exe", &actions, NULL, (char*[]){"self", "spawned", NULL}, environ)
           ?: status_of(child));
  SHOW(posix_spawn(&child, "missing", NULL, NULL, (char*[]){"self", NULL}, environ));

  volatile int shared = 0;
  if ((child = vfork()) == 0) _exit(shared = 4);
  SHOW(shared);
  SHOW(status_of(child));
}

int main(int argc, char** argv) {
  setvbuf(stdout, NULL, _IONBF, 0);
  signal(SIGPIPE, SIG_DFL);
  if (argc > 1) {
    for (int index = 1; index < argc; index++) printf("[%s]", argv[index]);
    printf(" X=%s %d %d %d %d %d\n", getenv("X") ?: "", fcntl(20, F_GETFD), fcntl(21, F_GETFD),
           signal(SIGUSR1, SIG_DFL) == SIG_IGN, signal(SIGUSR2, SIG_DFL) == SIG_DFL, getpid() == gettid());
    return argc;
  }
  copy_on_write();
  waiting();
  groups();
  adoption();
  pipes_and_files();
  shared_memory();
  executing();
  puts("done");
}
