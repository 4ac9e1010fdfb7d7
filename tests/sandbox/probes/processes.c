#include "probe.h"
#include <pthread.h>
#include <semaphore.h>
#include <spawn.h>
#include <sys/prctl.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t barrier;
static volatile int flag;
static __thread long own;
static long total;

static void *count(void *step) {
  pthread_barrier_wait(&barrier);
  for (int i = 0; i < 20000; i++) {
    pthread_mutex_lock(&mutex);
    total += (long)step, own++;
    if (i % 5000 == 0) sched_yield();
    pthread_mutex_unlock(&mutex);
  }
  return (void *)own;
}

static void *spin(void *unused) { for (flag = 1;;); }
static void *sleep_for_ever(void *unused) { for (;;) pause(); }
static void *lock_and_end(void *lock) { return pthread_mutex_lock(lock), NULL; }
static void *run_another(void *unused) { return execl("/bin/sh", "sh", "-c", "exit 6", NULL), NULL; }
static void *outlive(void *unused) { return usleep(20000), SAY("outlived\n"), NULL; }

static void threads(void) {
  pthread_t all[4];
  void *result;
  pthread_barrier_init(&barrier, 0, 4);
  for (long i = 0; i < 4; i++) pthread_create(all + i, 0, count, (void *)i);
  for (int i = 0; i < 4; i++) pthread_join(all[i], &result);
  SHOW(total + (long)result + own);
  pthread_create(all, 0, sleep_for_ever, 0);
  pthread_cancel(*all), pthread_join(*all, &result);
  SHOW(result == PTHREAD_CANCELED);
  IN_CHILD(pthread_create(all, 0, spin, 0); while (!flag); exit(3));
  IN_CHILD(pthread_create(all, 0, run_another, 0); pause());
  IN_CHILD(pthread_create(all, 0, outlive, 0); pthread_exit(0));

  pthread_mutexattr_t robust;
  pthread_mutexattr_init(&robust), pthread_mutexattr_setrobust(&robust, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init(&mutex, &robust);
  pthread_create(all, 0, lock_and_end, &mutex), pthread_join(*all, 0);
  SHOW(pthread_mutex_lock(&mutex) == EOWNERDEAD);

  sem_t *shared = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  sem_init(shared, 1, 0);
  SHOW(sem_timedwait(shared, &(struct timespec){time(0)}));
  if (!fork()) usleep(20000), sem_post(shared), _exit(0);
  SHOW(sem_wait(shared) + (wait(0) > 0));
}

static void children(void) {
  int status;
  siginfo_t info;
  SHOW(wait(0));
  pid_t child = fork();
  if (!child) raise(SIGSTOP), sleep_for_ever(0);
  SHOW((waitpid(child, &status, WUNTRACED), status));
  SHOW(waitpid(child, &status, WUNTRACED | WNOHANG));
  SHOW((kill(child, SIGCONT), waitpid(child, &status, WCONTINUED), status));
  SHOW(setpgid(child, 0) + (getpgid(child) == child));
  SHOW(kill(-child, SIGTERM));
  SHOW((waitid(P_PID, child, &info, WEXITED | WNOWAIT), info.si_code * 100 + info.si_status));
  SHOW(kill(child, 0));
  SHOW(waitpid(-child, 0, 0) == child);
  SHOW(kill(child, 0));

  if (!vfork()) flag = 8, _exit(0);
  SHOW(flag + (wait(0) > 0));
  SHOW(posix_spawn(&child, "/no/such", 0, 0, (char *[]){"x", 0}, 0));
  SHOW(execl("docs", "docs", NULL));
  chmod("list.txt", 0755);
  SHOW(execl("list.txt", "list", NULL));
  IN_CHILD(dup2(open("list.txt", O_RDONLY), 8); dup3(8, 9, O_CLOEXEC); execl("/bin/sh", "sh", "-c", "head -1 <&8; cat <&9", NULL));
  IN_CHILD(SHOW(setsid() == getpid()); SHOW(setsid()); SHOW(setpgid(0, 0)));
  IN_CHILD(prctl(PR_SET_CHILD_SUBREAPER, 1);
           if (!fork()) { if (!fork()) usleep(50000), _exit(7); _exit(0); }
           wait(0); wait(&status); SHOW(status));
  signal(SIGCHLD, SIG_IGN);
  if (!fork()) _exit(0);
  SHOW(wait(0));
}

int main(void) { threads(), children(); }
