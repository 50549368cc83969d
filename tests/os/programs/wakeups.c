// A thread waits, and then another does one of the things that end such a wait.
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/socket.h>

#include "show.h"

static int ends[2];
static int inner, outer;
static char block[1 << 16];

static void* by_reading(void* result) {
  *(long*)result = read(ends[0], block, 8);
  return NULL;
}

static void* by_writing(void* result) {
  *(long*)result = write(ends[1], block, 4096) < 0 ? -errno : 0;
  return NULL;
}

static void* by_polling(void* result) {
  struct pollfd asked = {ends[0], POLLIN};
  poll(&asked, 1, -1);
  *(long*)result = asked.revents;
  return NULL;
}

static void* by_epoll(void* result) {
  *(long*)result = epoll_wait(outer, &(struct epoll_event){0}, 1, -1);
  return NULL;
}

static void* by_locking(void* result) {
  *(long*)result = flock(ends[1], LOCK_SH);
  return NULL;
}

static void watch(int epoll, int watched) {
  epoll_ctl(epoll, EPOLL_CTL_ADD, watched, &(struct epoll_event){EPOLLIN});
}

static void fill(void) {
  fcntl(ends[1], F_SETFL, O_NONBLOCK);
  while (write(ends[1], block, 4096) > 0) continue;
  fcntl(ends[1], F_SETFL, 0);
}

static void lock_file(void) {
  ends[0] = open("locked", O_CREAT | O_RDWR, 0600);
  ends[1] = open("locked", O_RDWR);
  flock(ends[0], LOCK_EX);
}

static pthread_t waiter;
static long result;

static void pause_for_waiter(void) { usleep(20000); }

static void begin(void* (*wait)(void*)) {
  pthread_create(&waiter, NULL, wait, &result);
  pause_for_waiter();
}

static long finish(void) {
  pthread_join(waiter, NULL);
  return result;
}

#define ENDS(setup, wait, ending) SHOW((setup, begin(wait), ending, finish()))
#define PAIR(type) socketpair(AF_UNIX, type, 0, ends)
#define EPOLLS (pipe(ends), inner = epoll_create1(0), outer = epoll_create1(0))

int main(void) {
  signal(SIGPIPE, SIG_IGN);
  ENDS(pipe(ends), by_reading, close(ends[1]));
  ENDS(pipe(ends), by_polling, close(ends[1]));
  ENDS((pipe(ends), fill()), by_writing, close(ends[0]));
  ENDS((pipe(ends), fill()), by_writing, fcntl(ends[1], F_SETPIPE_SZ, 1 << 17));
  ENDS((pipe(ends), fill()), by_writing,
       (read(ends[0], block, 96), pause_for_waiter(), read(ends[0], block, 4000)));
  ENDS(PAIR(SOCK_STREAM), by_reading, shutdown(ends[0], SHUT_RD));
  ENDS(PAIR(SOCK_STREAM), by_polling, shutdown(ends[1], SHUT_WR));
  ENDS((PAIR(SOCK_STREAM), fill()), by_writing, shutdown(ends[1], SHUT_WR));
  ENDS((PAIR(SOCK_DGRAM), fill()), by_writing, close(ends[0]));
  ENDS(ends[0] = eventfd(0, 0), by_reading, eventfd_write(ends[0], 1));
  ENDS((EPOLLS, write(ends[1], "", 1)), by_epoll, watch(outer, ends[0]));
  ENDS((EPOLLS, watch(outer, inner)), by_epoll,
       (watch(inner, ends[0]), pause_for_waiter(), write(ends[1], "", 1)));
  ENDS(lock_file(), by_locking, flock(ends[0], LOCK_SH));
  close(ends[0]);
  close(ends[1]);
  ENDS(lock_file(), by_locking, close(ends[0]));
  puts("done");
}
