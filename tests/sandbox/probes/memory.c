#include "probe.h"
#include <setjmp.h>

enum { PAGE = 4096, RW = PROT_READ | PROT_WRITE, ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS };
static sigjmp_buf back;
static char *base;

static void report(int signal, siginfo_t *info, void *context) {
  SAY("signal %d, code %d, at %ld\n", signal, info->si_code, (char *)info->si_addr - base);
  siglongjmp(back, 1);
}

#define TRY(statement) if (!sigsetjmp(back, 1)) { statement; SAY("%s: fine\n", #statement); }

static int recurse(volatile int depth) {
  volatile char frame[1000] = {1};
  return depth ? recurse(depth - 1) + frame[0] : 0;
}

int main(void) {
  struct sigaction action = {.sa_sigaction = report, .sa_flags = SA_SIGINFO};
  sigaction(SIGSEGV, &action, 0), sigaction(SIGBUS, &action, 0);
  SHOW(mmap(0, 0, RW, ANONYMOUS, -1, 0));
  SHOW(mmap(0, PAGE, RW, MAP_PRIVATE, 99, 0));
  SHOW(mmap(0, 1L << 47, RW, ANONYMOUS, -1, 0));
  SHOW(mmap(0, 1L << 40, PROT_NONE, ANONYMOUS, -1, 0) != MAP_FAILED);

  volatile char *p = base = mmap(0, 4 * PAGE, RW, ANONYMOUS, -1, 0);
  p[0] = p[PAGE] = 7;
  SHOW(mmap(base, PAGE, RW, ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0));
  SHOW(munmap(base + 1, PAGE));
  SHOW(munmap(base + 2 * PAGE, PAGE));
  SHOW(mprotect(base + PAGE, PAGE, PROT_READ));
  SHOW(mprotect(base + 2 * PAGE, 2 * PAGE, PROT_READ));
  TRY(p[PAGE + 5] = 1);
  TRY(p[2 * PAGE]);
  SHOW(read(open("/dev/zero", O_RDONLY), base + PAGE - 1, 2));
  SHOW(mremap(base, PAGE, 9 * PAGE, 0));
  p = mremap(base, PAGE, 9 * PAGE, MREMAP_MAYMOVE);
  SHOW(p[0] + p[8 * PAGE]);
  SHOW(madvise((char *)p, PAGE, MADV_DONTNEED) + p[0]);

  volatile char *shared = mmap(0, PAGE, RW, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  IN_CHILD(*shared = 1; *p = 1);
  SHOW(*shared * 10 + *p);

  int fd = open("list.txt", O_RDWR);
  volatile char *private = mmap(0, PAGE, RW, MAP_PRIVATE, fd, 0);
  p = base = mmap(0, 2 * PAGE, RW, MAP_SHARED, fd, 0);
  p[0] = 'S';
  SHOW(private[0]);
  private[1] = 'P';
  pwrite(fd, "W", 1, 2);
  SAY("%.3s %.3s %d\n", p, private, p[100]);
  TRY(p[PAGE]);
  SHOW(ftruncate(fd, PAGE + 1));
  TRY(p[PAGE] = 'E');
  int reader = open("list.txt", O_RDONLY);
  SHOW(mmap(0, PAGE, RW, MAP_SHARED, reader, 0));
  SHOW(mprotect(mmap(0, PAGE, PROT_READ, MAP_SHARED, reader, 0), PAGE, RW));

  char *end = sbrk(0);
  SHOW((char *)sbrk(3 * PAGE) - end);
  SHOW(recurse(6000));
  IN_CHILD(signal(SIGSEGV, SIG_DFL); recurse(-1));
}
