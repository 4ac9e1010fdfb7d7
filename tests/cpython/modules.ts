// The modules of CPython's regression suite that `npm run test:cpython` runs when it is given no names.

/** Those that lean on the kernel. */
const SYSTEM = `asyncio concurrent_futures epoll eintr faulthandler fcntl file file_eintr filecmp fileio fork1 ftplib glob
  grp httplib httpservers io ioctl largefile logging mmap multiprocessing_fork openpty os pathlib poll popen posix
  posixpath pty pwd queue readline resource sched select selectors shutil signal smtplib socket ssl stat
  subprocess tempfile termios thread threading threading_local threadsignals time tty wait3 wait4 wsgiref`;

/** Those that lean on the CPU: numbers, and libraries in C. */
const COMPUTING = `array base64 binascii bz2 cmath complex ctypes decimal float fractions gzip hashlib hmac int long lzma
  marshal math pow pyexpat random sqlite3 statistics strtod struct unicodedata zlib`;

/** The language and the rest of its library. */
const GENERAL = `ast bisect builtin bytes calendar codecs collections configparser contextlib copy coroutines csv
  dataclasses datetime dbm deque descr dict difflib enum exceptions fstring functools gc generators grammar heapq
  ipaddress itertools json list locale memoryview operator re set sort str strptime sys textwrap tomllib types typing
  urlparse uuid weakref xml_etree_c zipimport`;

export const MODULES = [SYSTEM, COMPUTING, GENERAL].flatMap((names) => names.split(/\s+/));
