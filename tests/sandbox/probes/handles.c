// Descriptors for processes, attributes, seals, and the rarer ways in which data and signals pass.
#include "probe.h"
#include <netinet/in.h>
#include <pthread.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/xattr.h>

static void processes(void) {
  int fd = -1;
  siginfo_t info;
  pid_t child = syscall(SYS_clone, CLONE_PIDFD | SIGCHLD, 0, &fd, 0, 0);
  if (!child) pause();
  SHOW(fcntl(fd, F_GETFD) * 10 + events(fd));
  SHOW(waitid(P_PIDFD, syscall(SYS_pidfd_open, child, O_NONBLOCK), &info, WEXITED));
  SHOW(syscall(SYS_pidfd_send_signal, fd, SIGTERM, 0, 0));
  SHOW(poll(&(struct pollfd){fd, POLLIN}, 1, -1));
  SHOW(waitid(P_PIDFD, fd, &info, WEXITED) + info.si_status);
  SHOW(syscall(SYS_pidfd_send_signal, fd, SIGTERM, 0, 0));
  SHOW(syscall(SYS_pidfd_open, child, 0));
  SHOW(syscall(SYS_pidfd_send_signal, 1, 0, 0, 0));
}

static void attributes(void) {
  SHOW(getxattr("list.txt", "user.a", buffer, 9));
  SHOW(setxattr("list.txt", "user.a", "one", 3, XATTR_REPLACE));
  SHOW(setxattr("list.txt", "user.a", "one", 3, XATTR_CREATE));
  SHOW(setxattr("list.txt", "user.a", "two", 3, XATTR_CREATE));
  SHOW(setxattr("list.txt", "odd.a", "", 0, 0));
  SHOW(getxattr("list.txt", "user.a", 0, 0));
  SHOW(getxattr("list.txt", "user.a", buffer, 2));
  SHOW(fgetxattr(open("list.txt", O_RDONLY), "user.a", buffer, 9) + buffer[2]);
  SHOW(memmem(buffer, listxattr("list.txt", buffer, 999), "user.a", 7) != 0);
  for (int i = 0; i < 2; i++) SHOW(removexattr("list.txt", "user.a"));
}

static void seals(void) {
  SHOW(fcntl(memfd_create("plain", 0), F_ADD_SEALS, F_SEAL_GROW));
  int fd = memfd_create("sealed", MFD_ALLOW_SEALING);
  SHOW(write(fd, "abc", 3) + fcntl(fd, F_ADD_SEALS, F_SEAL_GROW | F_SEAL_SHRINK));
  SHOW(write(fd, "d", 1));
  SHOW(ftruncate(fd, 1));
  SHOW(pwrite(fd, "x", 1, 0) + fcntl(fd, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_SEAL));
  SHOW(pwrite(fd, "x", 1, 0));
  SHOW(mmap(0, 3, PROT_WRITE, MAP_SHARED, fd, 0));
  SHOW(fcntl(fd, F_GET_SEALS));
}

static void pipes(void) {
  int first[2], second[2];
  sigset_t set;
  pipe(first), pipe(second);
  sigemptyset(&set), sigaddset(&set, SIGIO), sigprocmask(SIG_BLOCK, &set, 0);
  SHOW(fcntl(second[0], F_SETOWN, getpid()) + ioctl(second[0], FIOASYNC, &(int){1}) + (fcntl(second[0], F_GETOWN) == getpid()));
  SHOW(tee(first[0], second[1], 9, SPLICE_F_NONBLOCK));
  SHOW(vmsplice(first[1], &(struct iovec){"hello", 5}, 1, 0));
  SHOW(tee(first[0], second[1], 3, 0));
  SHOW(sigtimedwait(&set, 0, &(struct timespec){0}));
  SHOW(read(first[0], buffer, 9) * 10 + read(second[0], buffer, 9));
  SHOW(process_vm_readv(getpid(), &(struct iovec){buffer, 9}, 1, (struct iovec[]){{"ab", 2}, {"cde", 3}, {0, 1}}, 3, 0) + buffer[4]);
}

static void sockets(void) {
  int ends[2], listener = socket(AF_INET, SOCK_STREAM, 0), client = socket(AF_INET, SOCK_STREAM, 0);
  struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
  bind(listener, &address, sizeof address), listen(listener, 1), getsockname(listener, &address, &(socklen_t){sizeof address});
  connect(client, &address, sizeof address);
  int server = accept(listener, 0, 0);
  SHOW(recv(server, buffer, 9, MSG_OOB));
  SHOW(send(client, "abc", 3, MSG_OOB));
  SHOW(poll(&(struct pollfd){server, POLLPRI}, 1, -1));
  SHOW(recv(server, buffer, 9, MSG_OOB) + buffer[0]);
  SHOW(recv(server, buffer, 9, 0));
  sprintf(buffer, "grep -c '0100007F:%04X 00000000:0000 0A' /proc/net/tcp", ntohs(address.sin_port));
  system(buffer);

  char control[CMSG_SPACE(sizeof(struct ucred))];
  struct msghdr header = {.msg_iov = &(struct iovec){buffer, 9}, 1, control, sizeof control};
  socketpair(AF_UNIX, SOCK_DGRAM, 0, ends);
  SHOW(setsockopt(ends[0], SOL_SOCKET, SO_PASSCRED, &(int){1}, 4) + write(ends[1], "a", 1) + recvmsg(ends[0], &header, 0));
  SHOW(CMSG_FIRSTHDR(&header)->cmsg_type * 10 + (((struct ucred *)CMSG_DATA(CMSG_FIRSTHDR(&header)))->pid == getpid()));
}

static pthread_mutex_t mutex;
static long total;

static void *count(void *_) {
  for (int i = 0; i < 200; i++) {
    pthread_mutex_lock(&mutex);
    long seen = total;
    sched_yield();
    total = seen + 1;
    pthread_mutex_unlock(&mutex);
  }
  return 0;
}

static void *give_up(void *_) {
  return (void *)(long)pthread_mutex_timedlock(&mutex, &(struct timespec){time(0)});
}

static void priorities(void) {
  pthread_mutexattr_t kind;
  pthread_t threads[3];
  void *result;
  pthread_mutexattr_init(&kind), pthread_mutexattr_setprotocol(&kind, PTHREAD_PRIO_INHERIT);
  SHOW(pthread_mutex_init(&mutex, &kind));
  for (int i = 0; i < 3; i++) pthread_create(threads + i, 0, count, 0);
  for (int i = 0; i < 3; i++) pthread_join(threads[i], 0);
  SHOW(total + pthread_mutex_lock(&mutex));
  SHOW((pthread_create(threads, 0, give_up, 0), pthread_join(threads[0], &result), result));
}

int main(void) {
  processes();
  attributes();
  seals();
  pipes();
  sockets();
  priorities();
}
