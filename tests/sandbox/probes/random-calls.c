// Makes seeded system calls with arbitrary arguments. It is run only in the sandbox, which must outlive it.
#include "probe.h"

static unsigned long state;
static const char *const PATHS[] = {"", ".", "..", "/", "a", "a/b", "docs", "list.txt", "/tmp", "/proc/self/fd/3", "/dev/ptmx"};

static unsigned long next(void) { return state ^= state << 13, state ^= state >> 7, state ^= state << 17; }

static long argument(void) {
  switch (next() % 10) {
  case 0: return 0;
  case 1: return -(long)(next() % 102);
  case 2: return (long)PATHS[next() % (sizeof PATHS / sizeof *PATHS)];
  case 3: case 4: return (long)(buffer + next() % 64 * 8);
  case 5: return (1UL << next() % 64) - next() % 2;
  case 6: return next();
  default: return next() % 12;
  }
}

int main(int count, char **words) {
  if (access("/dev/checkpoint", F_OK)) return 2;
  for (int round = 0; round < atoi(words[2]); round++) {
    if (fork()) {
      wait(0);
      continue;
    }
    state = (atol(words[1]) * 100003 + round + 1) * 0x9e3779b97f4a7c15;
    timer_t watchdog;
    timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_signo = SIGKILL}, &watchdog);
    timer_settime(watchdog, 0, &(struct itimerspec){{0, 5000000}, {0, 5000000}}, 0);
    int ends[2];
    close(1), close(2), open("list.txt", O_RDWR), open(".", O_RDONLY), pipe(ends), open("/dev/ptmx", O_RDWR);
    syscall(SYS_socketpair, 1, 1 + round % 2, 0, ends), syscall(SYS_socket, 2, 1 + round % 2, 0), syscall(SYS_epoll_create1, 0);
    for (int call = 0; call < 300; call++) {
      for (int i = 0; i < 80; i++) ((long *)buffer)[i] = argument();
      long number = next() % 455;
      // These would stop the loop itself, or its watchdog.
      if (number == SYS_kill || number == SYS_tkill || number == SYS_tgkill || number == SYS_rt_sigqueueinfo) continue;
      if (number == SYS_rt_tgsigqueueinfo || number == SYS_prlimit64 || (number >= SYS_clone && number <= SYS_exit)) continue;
      if (number == SYS_pidfd_send_signal || number == SYS_process_vm_writev) continue;
      if (number == SYS_clone3 || number == SYS_timer_settime || number == SYS_timer_delete) continue;
      syscall(number, argument(), argument(), argument(), argument(), argument(), argument());
    }
    _exit(0);
  }
}
