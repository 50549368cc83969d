// Socket pairs, within a process and between two.
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "show.h"

static char block[1 << 20];

static int events_of(int socket) {
  struct pollfd asked = {socket, POLLIN | POLLOUT | POLLRDHUP};
  poll(&asked, 1, 0);
  return asked.revents;
}

static void one_of(int type) {
  int ends[2];
  SHOW(socketpair(AF_UNIX, type | SOCK_NONBLOCK, 0, ends));
  SHOW(events_of(ends[0]));
  SHOW(recv(ends[0], block, 4, 0));
  SHOW(send(ends[1], "abc", 3, 0));
  SHOW(write(ends[1], "defgh", 5));
  SHOW(events_of(ends[0]));
  int number = 0;
  ioctl(ends[0], FIONREAD, &number);
  SHOW(number);
  SHOW(recv(ends[0], block, 2, MSG_PEEK));
  SHOW(recv(ends[0], block, 2, 0));
  SHOW(read(ends[0], block, 99));
  SHOW(block[0]);
  SHOW(write(ends[1], "", 0));
  while (SHOW(read(ends[0], block, 99)) >= 0) continue;
  SHOW(getsockopt(ends[0], SOL_SOCKET, SO_TYPE, &number, &(socklen_t){sizeof number}));
  SHOW(number);
  SHOW(lseek(ends[0], 0, SEEK_CUR));
  struct stat status;
  fstat(ends[0], &status);
  SHOW(S_ISSOCK(status.st_mode));
  SHOW(shutdown(ends[1], SHUT_WR));
  SHOW(send(ends[1], "a", 1, MSG_NOSIGNAL));
  if (type == SOCK_DGRAM) return;
  SHOW(events_of(ends[0]));
  SHOW(read(ends[0], block, 9));
  close(ends[1]);
  SHOW(events_of(ends[0]));
  SHOW(send(ends[0], "a", 1, MSG_NOSIGNAL));
}

static void pass_descriptor(void) {
  int ends[2];
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
  char control[CMSG_SPACE(sizeof(int))] = {0};
  struct msghdr message = {.msg_iov = &(struct iovec){block, 1},
                           .msg_iovlen = 1,
                           .msg_control = control,
                           .msg_controllen = sizeof control};
  struct cmsghdr* header = CMSG_FIRSTHDR(&message);
  if (fork() == 0) {
    int pipe_ends[2];
    pipe(pipe_ends);
    write(pipe_ends[1], "hello", 5);
    *header = (struct cmsghdr){CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(header), pipe_ends, sizeof(int));
    sendmsg(ends[1], &message, 0);
    _exit(write(ends[1], block, sizeof block) != sizeof block);
  }
  SHOW(recvmsg(ends[0], &message, MSG_CMSG_CLOEXEC));
  int passed = -1;
  memcpy(&passed, CMSG_DATA(header), sizeof passed);
  SHOW(read(passed, block, 99));
  SHOW(fcntl(passed, F_GETFD));
  SHOW(recv(ends[0], block, sizeof block, MSG_WAITALL));
  int status = -1;
  wait(&status);
  SHOW(status);
}

int main(void) {
  setvbuf(stdout, NULL, _IONBF, 0);
  one_of(SOCK_STREAM);
  one_of(SOCK_DGRAM);
  one_of(SOCK_SEQPACKET);
  pass_descriptor();
  SHOW(send(1, "", 0, 0));
  puts("done");
}
