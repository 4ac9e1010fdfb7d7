// The system calls that fail with ENOSYS.

import { missing } from "./registry";

const FALLS_BACK = "Programs do without it, as on an older kernel.";

export function registerMissing(): void {
  missing(78, "getdents");
  missing(101, "ptrace");
  missing(103, "syslog");
  missing(126, "capset");
  missing(134, "uselib");
  missing(136, "ustat");
  missing(139, "sysfs");
  missing(153, "vhangup modify_ldt pivot_root _sysctl");
  missing(159, "adjtimex");
  missing(163, "acct");
  missing(165, "mount umount2 swapon swapoff reboot");
  missing(171, "setdomainname iopl ioperm create_module init_module delete_module get_kernel_syms query_module");
  missing(179, "quotactl nfsservctl getpmsg putpmsg afs_syscall tuxcall security");
  missing(205, "set_thread_area io_setup io_destroy io_getevents io_submit io_cancel get_thread_area lookup_dcookie");
  missing(214, "epoll_ctl_old epoll_wait_old remap_file_pages");
  missing(219, "restart_syscall");
  missing(236, "vserver");
  missing(237, "mbind set_mempolicy get_mempolicy", FALLS_BACK);
  missing(240, "mq_open mq_unlink mq_timedsend mq_timedreceive mq_notify mq_getsetattr kexec_load");
  missing(248, "add_key request_key keyctl");
  missing(256, "migrate_pages");
  missing(272, "unshare");
  missing(279, "move_pages");
  missing(298, "perf_event_open");
  missing(300, "fanotify_init fanotify_mark");
  missing(303, "name_to_handle_at open_by_handle_at clock_adjtime");
  missing(308, "setns");
  missing(312, "kcmp finit_module sched_setattr sched_getattr");
  missing(317, "seccomp", FALLS_BACK);
  missing(320, "kexec_file_load bpf");
  missing(323, "userfaultfd");
  missing(329, "pkey_mprotect pkey_alloc pkey_free", FALLS_BACK);
  missing(333, "io_pgetevents");
  missing(334, "rseq", FALLS_BACK);
  missing(425, "io_uring_setup io_uring_enter io_uring_register", FALLS_BACK);
  missing(428, "open_tree move_mount fsopen fsconfig fsmount fspick");
  missing(437, "openat2", FALLS_BACK);
  missing(440, "process_madvise");
  missing(442, "mount_setattr quotactl_fd landlock_create_ruleset landlock_add_rule landlock_restrict_self");
  missing(447, "memfd_secret process_mrelease futex_waitv set_mempolicy_home_node cachestat");
}
