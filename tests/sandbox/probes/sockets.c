#include "probe.h"
#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <sys/socket.h>
#include <sys/un.h>

static void passing(void) {
  int pair[2];
  socketpair(AF_UNIX, SOCK_STREAM, 0, pair);
  char control[CMSG_SPACE(sizeof(int))];
  struct msghdr message = {0, 0, &(struct iovec){buffer, 2}, 1, control, sizeof control};
  struct cmsghdr *header = CMSG_FIRSTHDR(&message);
  *header = (struct cmsghdr){CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
  int *passed = (int *)CMSG_DATA(header);
  *passed = open("list.txt", O_RDONLY);
  SHOW(sendmsg(pair[0], &message, 0));
  close(*passed);
  SHOW(recvmsg(pair[1], &message, 0) * 100 + message.msg_controllen);
  SHOW(read(*passed, buffer, 99));
  SHOW(recv(pair[1], buffer, 1, MSG_DONTWAIT));
  SHOW((shutdown(pair[0], SHUT_WR), events(pair[1])));
  SHOW(send(pair[0], "x", 1, MSG_NOSIGNAL));
  SHOW((close(pair[0]), events(pair[1])));

  socketpair(AF_UNIX, SOCK_SEQPACKET, 0, pair);
  write(pair[0], "first", 5), write(pair[0], "2nd", 3);
  SHOW(recv(pair[1], buffer, 2, MSG_PEEK | MSG_TRUNC));
  SHOW(read(pair[1], buffer, 2));
  SHOW(read(pair[1], buffer, 9));
}

static void named(void) {
  struct sockaddr_un name = {AF_UNIX, "door"};
  socklen_t size = sizeof name;
  int server = socket(AF_UNIX, SOCK_STREAM, 0), client = socket(AF_UNIX, SOCK_STREAM, 0);
  SHOW(connect(client, (void *)&name, size));
  SHOW(bind(server, (void *)&name, size));
  SHOW(bind(client, (void *)&name, size));
  SHOW(connect(client, (void *)&name, size));
  SHOW(listen(server, 1) + connect(client, (void *)&name, size));
  SHOW((getpeername(client, (void *)&name, &size), size));
  struct ucred peer;
  size = sizeof peer;
  SHOW((getsockopt(accept(server, 0, 0), SOL_SOCKET, SO_PEERCRED, &peer, &size), peer.pid == getpid()));
  unlink("door");
}

static int bound(int type, struct sockaddr_in *address) {
  socklen_t size = sizeof *address;
  *address = (struct sockaddr_in){AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
  int fd = socket(AF_INET, type, 0);
  bind(fd, (void *)address, size), getsockname(fd, (void *)address, &size);
  return fd;
}

static void loopback(void) {
  struct sockaddr_in address, other;
  socklen_t size = sizeof address;
  int server = bound(SOCK_STREAM | SOCK_NONBLOCK, &address), client = socket(AF_INET, SOCK_STREAM, 0);
  SHOW(bind(client, (void *)&address, size));
  SHOW(read(client, buffer, 1));
  SHOW(connect(client, (void *)&address, size));
  SHOW(accept(server, 0, 0));
  SHOW((listen(server, 5), accept(server, 0, 0)));
  SHOW(connect(client, (void *)&address, size));
  SHOW(connect(client, (void *)&address, size));
  poll(&(struct pollfd){server, POLLIN}, 1, -1);
  int served = accept(server, (void *)&other, &size);
  SAY("%s\n", inet_ntoa(other.sin_addr));
  setsockopt(served, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 20000}, sizeof(struct timeval));
  SHOW(read(served, buffer, 1));
  if (!fork()) write(served, buffer, 9), usleep(20000), write(served, buffer, 200000), _exit(0);
  SHOW(recv(client, buffer, 200009, MSG_WAITALL));
  wait(0), close(served);
  SHOW(read(client, buffer, 1));
  SHOW(events(client));
  SHOW(write(client, "x", 1));
  SHOW((usleep(20000), send(client, "x", 1, MSG_NOSIGNAL)));

  int receiver = bound(SOCK_DGRAM, &address), sender = socket(AF_INET, SOCK_DGRAM, 0);
  SHOW(write(sender, "x", 1));
  SHOW(sendto(sender, buffer, 70000, 0, (void *)&address, size));
  SHOW(sendto(sender, "ping", 4, 0, (void *)&address, size));
  SHOW(recvfrom(receiver, buffer, 3, 0, (void *)&other, &size));
  SHOW(sendto(receiver, "", 0, 0, (void *)&other, size));
  SHOW(read(sender, buffer, 9));
}

static void interfaces(void) {
  struct ifaddrs *all;
  SHOW(getifaddrs(&all));
  for (; all; all = all->ifa_next) {
    struct sockaddr_in *address = (void *)all->ifa_addr, *mask = (void *)all->ifa_netmask;
    if (strcmp(all->ifa_name, "lo") || address->sin_family != AF_INET) continue;
    SAY("%x %x %x\n", address->sin_addr.s_addr, mask->sin_addr.s_addr, all->ifa_flags & 0xffff);
  }
  SAY("%s %d\n", if_nameindex()->if_name, if_nametoindex("lo"));
}

int main(void) { passing(), named(), loopback(), interfaces(); }
