// A probe prints what system calls return. It must print the same on Linux and in the sandbox.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static long show(const char *call, long result) {
  if (result == -1) dprintf(1, "%s: %s\n", call, strerrorname_np(errno));
  else dprintf(1, "%s: %ld\n", call, result);
  return result;
}

#define SHOW(call) show(#call, (long)(call))
#define SAY(...) dprintf(1, __VA_ARGS__)
// Runs the statements in a child, and shows how it ended.
#define IN_CHILD(...) do { if (!fork()) { __VA_ARGS__; _exit(0); } int s; wait(&s); SAY("child: %x\n", s & ~0x80); } while (0)

static char buffer[1 << 18];

static inline int events(int fd) {
  struct pollfd item = {fd, POLLIN | POLLOUT | POLLRDHUP};
  poll(&item, 1, 0);
  return item.revents;
}
