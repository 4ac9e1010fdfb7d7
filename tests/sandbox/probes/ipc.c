#include "probe.h"
#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/shm.h>

static void memory(void) {
  struct shmid_ds status;
  SHOW(shmget(IPC_PRIVATE, 0, 0600));
  int id = shmget(IPC_PRIVATE, 5000, 0640);
  char *first = shmat(id, 0, 0), *second = shmat(id, 0, SHM_RDONLY);
  IN_CHILD(first[8000] = 7; SHOW((shmctl(id, IPC_STAT, &status), status.shm_nattch)));
  IN_CHILD(second[0] = 1);
  SHOW(second[8000]);
  SHOW(shmat(id, first, 0));
  SHOW(shmdt(first + 4096));
  SHOW(shmctl(id, IPC_RMID, 0) + shmdt(second) + shmctl(id, IPC_STAT, &status));
  SAY("%zu %lu %o %d\n", status.shm_segsz, status.shm_nattch, status.shm_perm.mode, status.shm_cpid == getpid());
  SHOW(first[8000] + shmdt(first));
  SHOW(shmctl(id, IPC_STAT, &status));
}

static void semaphores(void) {
  int id = semget(IPC_PRIVATE, 2, 0600);
  unsigned short values[] = {1, 0};
  struct sembuf both[] = {{0, -1, IPC_NOWAIT}, {1, -1, IPC_NOWAIT}}, take = {1, -1, 0}, give = {1, 1, 0};
  SHOW(semctl(id, 0, SETALL, values));
  SHOW(semop(id, both, 2));
  SHOW(semctl(id, 0, GETVAL));
  SHOW(semtimedop(id, &take, 1, &(struct timespec){0, 1000000}));
  SHOW(semop(id, &(struct sembuf){2, 1, 0}, 1));
  SHOW(semop(id, &(struct sembuf){0, 32767, 0}, 1));
  IN_CHILD(semop(id, &(struct sembuf){0, 5, SEM_UNDO}, 1); SHOW(semctl(id, 0, GETVAL)));
  SHOW((semctl(id, 0, GETALL, values), values[0]));
  if (!fork()) usleep(20000), semop(id, &give, 1), usleep(200000), _exit(semctl(id, 0, IPC_RMID));
  SHOW(semop(id, &take, 1));
  SHOW(semop(id, &take, 1) == -1 && (errno == EIDRM || errno == EINVAL));
  wait(0);
}

static void queues(void) {
  struct { long type; char text[8192]; } message = {0, "hello"};
  struct msqid_ds status;
  key_t key = 0x42000000 | getpid();
  SHOW(msgget(key, 0));
  int id = msgget(key, IPC_CREAT | IPC_EXCL | 0600);
  SHOW(msgget(key, 0) == id);
  SHOW(msgget(key, IPC_CREAT | IPC_EXCL));
  SHOW(msgsnd(id, &message, 5, 0));
  for (message.type = 4; message.type > 0; message.type--) msgsnd(id, &message, message.type, 0);
  SHOW((msgctl(id, IPC_STAT, &status), status.msg_qnum * 100 + status.__msg_cbytes));
  SHOW(msgrcv(id, &message, 1, 0, 0));
  SHOW(msgrcv(id, &message, 9, -3, 0));
  SHOW(msgrcv(id, &message, 9, 4, MSG_EXCEPT));
  SHOW(msgrcv(id, &message, 9, 7, IPC_NOWAIT));
  SHOW(msgrcv(id, &message, 1, 4, MSG_NOERROR) + message.type * 10);
  for (int i = 0; i < 2; i++) SHOW(msgsnd(id, &message, 8192, IPC_NOWAIT));
  if (!fork()) usleep(20000), message.type = 9, _exit(msgsnd(id, &message, 3, 0));
  SHOW(msgrcv(id, &message, 9, 9, 0));
  wait(0);
  SHOW(msgctl(id, IPC_RMID, 0));
  SHOW(msgget(key, 0));
}

int main(void) {
  memory();
  semaphores();
  queues();
}
