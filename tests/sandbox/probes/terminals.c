#include "probe.h"
#include <pty.h>

static int master, slave;

// Linux passes a terminal's bytes on in the background, so each look waits a moment.
static void look(const char *side, int fd) {
  usleep(20000);
  int count = events(fd) & POLLIN ? read(fd, buffer, 999) : -1;
  SAY("%s %d:", side, count);
  for (int i = 0; i < count; i++) SAY(" %x", buffer[i] & 255);
  SAY("\n");
}

static void type(const char *keys) {
  write(master, keys, strlen(keys));
  look("echo", master), look("read", slave);
}

static void control(void) {
  int status;
  setsid();
  SHOW(open("/dev/tty", O_RDWR));
  SHOW(ioctl(slave, TIOCSCTTY, 0) + (tcgetpgrp(slave) == getpid()));
  pid_t job = fork();
  if (!job) for (setpgid(0, 0);;) read(slave, buffer, 1);
  SHOW((waitpid(job, &status, WUNTRACED), WSTOPSIG(status)));
  tcsetpgrp(slave, job), kill(job, SIGCONT), usleep(20000);
  SHOW((write(master, "\x1a", 1), waitpid(job, &status, WUNTRACED), WSTOPSIG(status)));
  kill(job, SIGCONT);
  SHOW((write(master, "\x03", 1), waitpid(job, &status, 0), status));
}

int main(void) {
  struct termios settings;
  struct winsize size = {24, 80};
  SHOW(openpty(&master, &slave, 0, 0, &size));
  SHOW(isatty(slave) + !strncmp(ttyname(slave), "/dev/pts/", 9));
  SHOW((ioctl(master, TIOCGWINSZ, &size), size.ws_col));
  tcgetattr(slave, &settings);
  SAY("%o %o %o\n", settings.c_iflag, settings.c_oflag, settings.c_lflag);
  type("ab\x7f" "c");
  type("\r");
  type("one two\x17\x01\x04");
  type("\x04");
  write(slave, "out\n", 4), look("shown", master);
  IN_CHILD(control());
  tcflush(slave, TCIOFLUSH), usleep(20000);
  while (events(master) & POLLIN) read(master, buffer, 99);
  cfmakeraw(&settings), tcsetattr(slave, TCSANOW, &settings);
  type("\x03\r");
  settings.c_cc[VMIN] = 0, settings.c_cc[VTIME] = 1, tcsetattr(slave, TCSANOW, &settings);
  SHOW(read(slave, buffer, 1));
  close(slave);
  SHOW(read(master, buffer, 1));
}
