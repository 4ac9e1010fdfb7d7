#include "probe.h"
#include <sys/signalfd.h>
#include <sys/time.h>
#include <ucontext.h>

static void tell(int signal, siginfo_t *info, void *context) {
  sigset_t now;
  sigprocmask(SIG_BLOCK, 0, &now);
  stack_t stack;
  sigaltstack(0, &stack);
  SAY("signal %d, code %d, blocked %d, stack %d\n", signal, info->si_code, sigismember(&now, signal), stack.ss_flags);
  if (info->si_code == SI_QUEUE || info->si_code == SI_TIMER) SHOW(info->si_value.sival_int);
}

static void skip(int signal, siginfo_t *info, void *context) {
  greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
  registers[REG_RIP] += 2;
  registers[REG_RAX] = signal;
}

static void handle(int signal, void (*handler)(int, siginfo_t *, void *), int flags) {
  sigaction(signal, &(struct sigaction){.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags}, 0);
}

static void soon(void) { setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 30000}, 0); }

int main(void) {
  sigset_t all, none, pending;
  sigfillset(&all), sigemptyset(&none);
  SHOW(sigaction(SIGKILL, &(struct sigaction){.sa_handler = SIG_IGN}, 0));
  SHOW(kill(getpid(), 99));
  handle(SIGUSR1, tell, 0), handle(SIGUSR2, tell, SA_NODEFER | SA_ONSTACK | SA_RESETHAND), handle(SIGRTMIN, tell, 0);
  sigaltstack(&(stack_t){buffer, 0, sizeof buffer}, 0);
  raise(SIGUSR2);
  IN_CHILD(raise(SIGUSR2));

  sigprocmask(SIG_SETMASK, &all, 0);
  kill(getpid(), SIGUSR1), kill(getpid(), SIGUSR1);
  for (int i = 1; i < 3; i++) sigqueue(getpid(), SIGRTMIN, (union sigval){i});
  sigpending(&pending);
  SHOW(sigismember(&pending, SIGUSR1));
  SHOW(sigsuspend(&none));
  SHOW(sigtimedwait(&all, 0, &(struct timespec){0, 1000}));
  raise(SIGWINCH), raise(SIGHUP);
  SHOW(sigwaitinfo(&all, 0));
  struct signalfd_siginfo record;
  SHOW(read(signalfd(-1, &all, 0), &record, sizeof record) + record.ssi_signo);
  sigprocmask(SIG_SETMASK, &none, 0);

  int ends[2];
  pipe(ends);
  handle(SIGALRM, tell, 0);
  SHOW((soon(), read(ends[0], buffer, 1)));
  SHOW((soon(), write(ends[1], buffer, 100000)));
  handle(SIGALRM, tell, SA_RESTART);
  struct timespec left;
  SHOW((soon(), nanosleep(&(struct timespec){5}, &left)));
  SHOW(left.tv_sec);
  SHOW((soon(), poll(0, 0, -1)));
  IN_CHILD(usleep(1));
  if (!fork()) usleep(300000), _exit(9);
  int status;
  SHOW((soon(), wait(&status) > 0));
  SHOW(alarm(9) + alarm(0));

  timer_t timer;
  timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_signo = SIGUSR1, .sigev_value.sival_int = 5}, &timer);
  timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 50000000}, 0);
  SHOW(pause());

  handle(SIGILL, skip, 0), handle(SIGFPE, skip, 0);
  long got;
  __asm__ volatile("ud2" : "=a"(got));
  SHOW(got);
  __asm__ volatile("div %%ecx" : "=a"(got) : "c"(0) : "rdx");
  SHOW(got);
  IN_CHILD(__asm__("int3"));
  IN_CHILD(abort());
  IN_CHILD(close(ends[0]); pipe(ends); close(ends[0]); write(ends[1], "x", 1));
}
