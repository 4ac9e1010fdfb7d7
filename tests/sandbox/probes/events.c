#include "probe.h"
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>

static int ready(int epoll, int timeout) {
  struct epoll_event event = {0};
  return epoll_wait(epoll, &event, 1, timeout) ? event.events * 100 + event.data.u32 : 0;
}

int main(void) {
  int ends[2], count;
  pipe2(ends, O_NONBLOCK);
  SHOW(read(ends[0], buffer, 1));
  SHOW(write(ends[0], buffer, 1));
  SHOW(lseek(ends[0], 0, SEEK_CUR));
  SHOW(events(ends[0]) * 100 + events(ends[1]));
  SHOW(write(ends[1], buffer, sizeof buffer));
  SHOW(write(ends[1], buffer, 1));
  SHOW(events(ends[0]) * 100 + events(ends[1]));
  SHOW((ioctl(ends[0], FIONREAD, &count), count));
  SHOW(fcntl(ends[0], F_SETPIPE_SZ, 100000));
  SHOW(read(ends[0], buffer, sizeof buffer));

  fd_set set;
  struct timeval wait = {0, 10000};
  FD_ZERO(&set);
  FD_SET(ends[0], &set);
  SHOW(select(9, &set, 0, 0, &wait) + FD_ISSET(ends[0], &set) + wait.tv_usec);
  FD_SET(8, &set);
  SHOW(select(9, &set, 0, 0, 0));
  SHOW(events(8));

  int epoll = epoll_create1(0);
  struct epoll_event edge = {EPOLLIN | EPOLLET, {.u32 = 1}}, once = {EPOLLIN | EPOLLONESHOT, {.u32 = 2}};
  SHOW(epoll_ctl(epoll, EPOLL_CTL_ADD, open("list.txt", O_RDONLY), &edge));
  SHOW(epoll_ctl(epoll, EPOLL_CTL_MOD, ends[0], &edge));
  SHOW(epoll_ctl(epoll, EPOLL_CTL_ADD, ends[0], &edge));
  SHOW(epoll_ctl(epoll, EPOLL_CTL_ADD, ends[0], &edge));
  SHOW((write(ends[1], "ab", 2), ready(epoll, 0)));
  SHOW((read(ends[0], buffer, 1), ready(epoll, 5)));
  SHOW((write(ends[1], "c", 1), events(epoll)));
  SHOW(ready(epoll, 0));
  SHOW((close(ends[1]), ready(epoll, 0)));
  close(ends[0]);

  eventfd_t value;
  int counter = eventfd(2, EFD_NONBLOCK | EFD_SEMAPHORE);
  epoll_ctl(epoll, EPOLL_CTL_ADD, counter, &once);
  SHOW(ready(epoll, 0));
  SHOW(ready(epoll, 0));
  for (int i = 0; i < 3; i++) SHOW(eventfd_read(counter, &value));
  SHOW(eventfd_write(counter, -1));

  int timer = timerfd_create(CLOCK_MONOTONIC, 0);
  timerfd_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 20000000}, 0);
  epoll_ctl(epoll, EPOLL_CTL_ADD, timer, &edge);
  SHOW(ready(epoll, -1));
  SHOW(read(timer, &value, 8) + value);

  mkfifo("fifo", 0600);
  SHOW(open("fifo", O_WRONLY | O_NONBLOCK));
  int reader = open("fifo", O_RDONLY | O_NONBLOCK);
  SHOW(events(reader) + read(reader, buffer, 1));
  SHOW((close(open("fifo", O_WRONLY)), events(reader)));
  unlink("fifo");
}
