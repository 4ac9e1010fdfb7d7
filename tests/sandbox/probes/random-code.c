// Runs seeded random bytes as code, stepping over each fault, and prints a digest of all that they did. It is run only
// in the sandbox. Takes the first seed and a count; with a third argument it also prints the state at each fault.
#include "probe.h"
#include <sys/time.h>
#include <ucontext.h>

#define CODE ((unsigned char *)0x20000000)
#define DATA ((unsigned long *)0x10000000)
enum { CODE_BYTES = 96, DATA_WORDS = 2048, FLOAT_WORDS = 52, ARITHMETIC_FLAGS = 0x8d5, PATIENCE_US = 300000 };

static unsigned long state, digest;
static int faults, isVerbose;

static unsigned long next(void) { return state ^= state << 13, state ^= state >> 7, state ^= state << 17; }
static unsigned long pointer(void) { return (unsigned long)(DATA + DATA_WORDS / 4) + next() % (DATA_WORDS * 4); }

static void mix(const void *words, int count) {
  for (int i = 0; i < count; i++) digest = (digest ^ ((const unsigned long *)words)[i]) * 0x100000001b3, digest ^= digest >> 29;
}

// Not printf, since translating all of that for each seed would take longer than the rest.
static void print(unsigned long value, int digits, char after) {
  char text[17];
  for (int i = 0; i < digits; i++) text[i] = "0123456789abcdef"[value >> 4 * (digits - 1 - i) & 15];
  text[digits] = after;
  write(1, text, digits + 1);
}

static void giveUp(int signal) {
  write(1, "endless\n", 8);
  _exit(0);
}

static void step(int signal, siginfo_t *info, void *context) {
  static unsigned char *resumed = CODE - 1;
  mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
  greg_t *registers = machine->gregs;
  // Translated code does not compute flags that a later instruction would overwrite, so a fault may show old ones.
  registers[REG_EFL] = (registers[REG_EFL] & ~ARITHMETIC_FLAGS) | (next() & ARITHMETIC_FLAGS);
  if (faults++ == 0) {
    for (int i = 0; i < REG_RIP; i++) registers[i] = next() % 4 ? pointer() : next() >> next() % 64;
    for (int i = 0; i < 64; i++) machine->fpregs->_xmm[i / 4].element[i % 4] = next();
  } else {
    mix((long[]){signal, (long)info->si_addr}, 2), mix(registers, REG_EFL + 1), mix(machine->fpregs, FLOAT_WORDS);
    if (isVerbose) print(digest, 16, ' '), print(signal, 1, ' '), print((long)info->si_addr, 16, ' ');
    for (int i = 0; isVerbose && i <= REG_EFL; i++) print(registers[i], 16, i < REG_EFL ? ' ' : '\n');
  }
  unsigned char *at = (unsigned char *)registers[REG_RIP];
  resumed = (at > resumed && at < CODE + CODE_BYTES ? at : resumed) + 1;
  if (resumed >= CODE + CODE_BYTES) {
    mix(DATA, DATA_WORDS), print(digest, 16, '\n');
    _exit(0);
  }
  registers[REG_RIP] = (greg_t)resumed;
  registers[REG_RSP] = pointer();
  registers[next() % REG_RIP] = pointer();
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){{0, 0}, {0, PATIENCE_US}}, 0);
}

static void makeCode(void) {
  static const unsigned char PREFIXES[] = {0x0f, 0x0f, 0x0f, 0x66, 0xf2, 0xf3, 0x48, 0x41};
  for (int i = 0; i < CODE_BYTES; i++) {
    CODE[i] = next() % 4 ? next() >> 8 : PREFIXES[next() % sizeof PREFIXES];
    // System calls, the time stamp counter and random numbers would differ from run to run.
    if (i > 0 && (CODE[i - 1] == 0xcd || (CODE[i - 1] == 0x0f && memchr("\x01\x05\x31\x34\xc7", CODE[i], 5)))) CODE[i] = 0x90;
    if (isVerbose) print(CODE[i], 2, i < CODE_BYTES - 1 ? ' ' : '\n');
  }
  memset(CODE + CODE_BYTES, 0xcc, 4096 - CODE_BYTES);
  mprotect(CODE, 4096, PROT_READ | PROT_EXEC);
}

int main(int count, char **words) {
  if (access("/dev/checkpoint", F_OK)) return 2;
  isVerbose = count > 3;
  mmap(CODE, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
  mmap(DATA, DATA_WORDS * 8, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
  sigaltstack(&(stack_t){buffer, 0, sizeof buffer}, 0);
  struct sigaction action = {.sa_sigaction = step, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  sigfillset(&action.sa_mask);
  for (int signal = SIGILL; signal <= SIGSEGV; signal++) sigaction(signal, &action, 0);
  action.sa_handler = giveUp;
  sigaction(SIGVTALRM, &action, 0);
  for (long seed = atol(words[1]), end = seed + atol(words[2]); seed < end; seed++) {
    print(seed, 8, ' ');
    int status = 0;
    if (fork()) wait(&status);
    else {
      state = (seed + 1) * 0x9e3779b97f4a7c15;
      for (int i = 0; i < DATA_WORDS; i++) DATA[i] = next() % 2 ? pointer() : next();
      makeCode();
      __builtin_trap();
    }
    if (status) print(status, 4, '\n');
  }
}
