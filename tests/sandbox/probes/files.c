#include "probe.h"
#include <dirent.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/sendfile.h>
#include <sys/uio.h>

static void names(void) {
  SHOW(open("", O_RDONLY));
  SHOW(open((char *)8, O_RDONLY));
  SHOW(open("list.txt/", O_RDONLY));
  SHOW(open("new/", O_CREAT | O_WRONLY, 0644));
  SHOW(open("docs", O_WRONLY));
  SHOW(open("list.txt", O_DIRECTORY));
  SHOW(open("list.txt", O_CREAT | O_EXCL, 0644));
  SHOW(symlink("nowhere", "link"));
  SHOW(open("link", O_RDONLY | O_NOFOLLOW));
  SHOW(open("link", O_CREAT | O_EXCL | O_WRONLY, 0644));
  SHOW(mkdir("link", 0755));
  SHOW(readlink("link", buffer, 3));
  SHOW(readlink("docs", buffer, 9));
  SHOW(mkdir("a/", 0755));
  SHOW(mkdir("a/b/c", 0755));
  SHOW(rmdir("a/."));
  SHOW(rmdir("list.txt"));
  SHOW(unlink("a"));
  SHOW(unlink("list.txt/"));
  SHOW(rename("docs", "docs/deep/x"));
  SHOW(rename("a", "docs"));
  SHOW(rename("a", "list.txt"));
  SHOW(rename("list.txt", "a"));
  SHOW(link("a", "b"));
  SHOW(renameat2(AT_FDCWD, "link", AT_FDCWD, "list.txt", RENAME_NOREPLACE));
  SHOW(renameat2(AT_FDCWD, "docs", AT_FDCWD, "list.txt", RENAME_EXCHANGE));
  SHOW(access("list.txt/deep/b.md", R_OK));
  SHOW(access("docs", X_OK));
  SHOW(rename("list.txt", "a"));
  SHOW(syscall(SYS_getcwd, buffer, 1));
  DIR *folder = opendir("a");
  int count = 0;
  while (readdir(folder)) count++;
  close(creat("a/later", 0600));
  rewinddir(folder);
  while (readdir(folder)) count++;
  SHOW(count);
  closedir(folder);
}

static void data(void) {
  int fd = SHOW(open("f", O_CREAT | O_RDWR, 0666));
  SHOW(pwrite(fd, "end", 3, 10000));
  SHOW(lseek(fd, 0, SEEK_CUR));
  SHOW(lseek(fd, -1, SEEK_SET));
  SHOW(pread(fd, buffer, 9, -1));
  SHOW(read(fd, (void *)8, 1));
  struct iovec parts[] = {{"ab", 2}, {0, 0}, {"cde", 3}};
  SHOW(writev(fd, parts, 3));
  SHOW(read(fd, buffer, sizeof buffer));
  SHOW(read(fd, buffer, 1));
  SHOW(fcntl(fd, F_SETFL, O_APPEND));
  SHOW(fcntl(fd, F_GETFL));
  SHOW(lseek(fd, 0, SEEK_SET) + write(fd, "!", 1) + lseek(fd, 0, SEEK_CUR));
  SHOW(fcntl(fd, F_DUPFD_CLOEXEC, 20));
  SHOW(fcntl(20, F_GETFD));
  SHOW(dup3(20, 20, 0));
  SHOW(dup2(99, 21));
  int copy = open("copy", O_CREAT | O_WRONLY, 0644);
  off_t from = 1;
  SHOW(sendfile(copy, fd, &from, 3) + from);
  SHOW(copy_file_range(fd, &from, copy, 0, 1 << 20, 0));
  SHOW(read(copy, buffer, 1));
  SHOW(ftruncate(open("f", O_RDONLY), 0));
  int unnamed = open(".", O_TMPFILE | O_WRONLY, 0600);
  SHOW(write(unnamed, "tmp", 3));
  sprintf(buffer, "/proc/self/fd/%d", unnamed);
  SHOW(linkat(AT_FDCWD, buffer, AT_FDCWD, "named", AT_SYMLINK_FOLLOW));
  int path = open("f", O_PATH);
  struct stat status;
  SHOW(read(path, buffer, 1));
  SHOW(fstat(path, &status) + status.st_size);
}

static void locks(void) {
  int fd = open("f", O_RDWR);
  struct flock lock = {F_WRLCK, SEEK_SET, 10, 20};
  SHOW(fcntl(fd, F_SETLK, &lock));
  SHOW(fcntl(fd, F_SETLK, &(struct flock){F_UNLCK, SEEK_SET, 15, 5}));
  IN_CHILD(SHOW(fcntl(fd, F_SETLK, &(struct flock){F_RDLCK, SEEK_SET, 15, 5}));
           SHOW(fcntl(fd, F_SETLK, &lock));
           lock.l_start = 16; fcntl(fd, F_GETLK, &lock);
           SAY("%ld %ld %d\n", lock.l_start, lock.l_len, lock.l_pid == getppid()));
  close(open("f", O_RDONLY));
  IN_CHILD(SHOW(fcntl(fd, F_SETLK, &lock)));
  SHOW(flock(fd, LOCK_SH));
  SHOW(flock(open("f", O_RDONLY), LOCK_EX | LOCK_NB));
}

static void watches(void) {
  mkdir("w", 0755);
  int fd = inotify_init1(IN_NONBLOCK);
  SHOW(inotify_add_watch(fd, "w", IN_ALL_EVENTS));
  SHOW(read(fd, buffer, 999));
  int file = creat("w/x", 0644);
  write(file, "x", 1);
  close(file);
  chmod("w/x", 0600), rename("w/x", "w/y"), unlink("w/y"), rmdir("w");
  char *end = buffer + read(fd, buffer, 999);
  for (struct inotify_event *e = (void *)buffer; (char *)e < end; e = (void *)(e->name + e->len)) {
    SAY("%x %s\n", e->mask, e->len ? e->name : "");
  }
}

int main(void) { names(), data(), locks(), watches(); }
