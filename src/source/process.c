#include "process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    PIPE_BYTES = 1 << 20, /* the most that Linux grants an ordinary user by default */
    REAP_TRIES = 1000,
    REAP_NAP_NS = 200000,
};

/* SIGCHLD is here only because exit statuses are lost while it is ignored. */
static const int guarded[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCHLD};
static struct sigaction earlier[CS_COUNT_OF(guarded)];
static volatile sig_atomic_t replaced[CS_COUNT_OF(guarded)];
static struct cs_process *running; /* changed only while signals are blocked */

/* Visits the numbered entries of a directory of /proc. opendir() allocates, so it is not safe
 * in a signal handler or after fork(). */
static void each_number(const char *path, void (*visit)(int number, int context), int context)
{
    int dir = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (dir < 0)
        return;
    char entries[4096];
    long size;
    while ((size = syscall(SYS_getdents64, dir, entries, sizeof entries)) > 0) {
        unsigned short length;
        for (const char *entry = entries; entry < entries + size; entry += length) {
            memcpy(&length, entry + offsetof(struct dirent64, d_reclen), sizeof length);
            int number = 0;
            for (const char *c = entry + offsetof(struct dirent64, d_name); *c >= '0' && *c <= '9';
                 c++)
                number = 10 * number + (*c - '0');
            if (number)
                visit(number, context);
        }
    }
    close(dir);
}

static void kill_if_in_session(int pid, int session)
{
    if (getsid(pid) != session)
        return;
    kill(-pid, SIGKILL); /* its group, if it leads one, takes along what it forks meanwhile */
    kill(pid, SIGKILL);
}

/* The command is not reaped before this, so its id cannot have passed to another process. */
static void kill_family(const struct cs_process *process, bool thoroughly)
{
    if (process->parent != getpid())
        return;
    kill(process->pid, SIGKILL); /* it may not have its own group yet */
    kill(-process->pid, SIGKILL);
    /* A wrapper that uses timeout(1) or job control has further groups in its session. */
    if (thoroughly)
        each_number("/proc", kill_if_in_session, process->pid);
}

static void restore_signals(void)
{
    for (size_t i = 0; i < CS_COUNT_OF(guarded); i++) {
        if (replaced[i])
            sigaction(guarded[i], &earlier[i], NULL);
        replaced[i] = false;
    }
}

static void on_fatal_signal(int number)
{
    int saved = errno;
    for (const struct cs_process *process = running; process; process = process->next)
        kill_family(process, true);
    restore_signals();
    raise(number); /* delivered to the earlier handler once this one returns */
    errno = saved;
}

static void guard_signals(void)
{
    for (size_t i = 0; i < CS_COUNT_OF(guarded); i++) {
        if (replaced[i] || sigaction(guarded[i], NULL, &earlier[i]) < 0)
            continue;
        bool fatal = guarded[i] != SIGCHLD, ignored = earlier[i].sa_handler == SIG_IGN;
        if (fatal == ignored)
            continue;
        struct sigaction action = {.sa_handler = fatal ? on_fatal_signal : SIG_DFL,
                                   .sa_flags = earlier[i].sa_flags & SA_RESTART};
        sigfillset(&action.sa_mask);
        replaced[i] = sigaction(guarded[i], &action, NULL) == 0;
    }
}

static sigset_t block_signals(void)
{
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    return before;
}

static void close_on_exec(int fd, int highest_kept)
{
    if (fd > highest_kept)
        fcntl(fd, F_SETFD, FD_CLOEXEC);
}

static bool arrange_descriptors(int out, int err)
{
    /* Any of ours may be 0, 1 or 2, if this program was started with those closed. */
    out = fcntl(out, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    err = fcntl(err, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    int null = open("/dev/null", O_RDONLY);
    if (out < 0 || err < 0 || null < 0 || dup2(null, STDIN_FILENO) < 0 ||
        dup2(out, STDOUT_FILENO) < 0 || dup2(err, STDERR_FILENO) < 0)
        return false;
    each_number("/proc/self/fd", close_on_exec, STDERR_FILENO);
    return true;
}

/* The search is the child's, so that a hung file system on the PATH is under the deadline too. */
static struct cs_fate execute(const struct cs_launch *launch)
{
    int problem = 0;
    CS_EACH (path, launch->paths) {
        struct stat file;
        if (stat(*path, &file) < 0 || S_ISDIR(file.st_mode))
            continue;
        execvpe(*path, launch->argv, launch->envp); /* unlike execve(), takes a script without #! */
        problem = problem ? problem : errno;
    }
    return (struct cs_fate){.not_found = !problem, .start_error = problem};
}

static _Noreturn void become(const struct cs_launch *launch, pid_t parent, int out, int err,
                             int failure)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(127);
    setsid();
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (failure <= STDERR_FILENO)
        failure = fcntl(failure, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    struct cs_fate ending =
        arrange_descriptors(out, err) ? execute(launch) : (struct cs_fate){.start_error = errno};
    _exit(write(failure, &ending, sizeof ending) < 0 ? 126 : 127);
}

/* PR_SET_PDEATHSIG does not reach a wrapper's children, and no handler sees SIGKILL. So we hold
 * both ends of an unused pipe, each set to signal the command's group when the other closes. */
static void tie_lifeline(const struct cs_process *process)
{
    for (int end = 0; end < 2; end++)
        if (fcntl(process->lifeline[end], F_SETSIG, SIGKILL) == 0 &&
            fcntl(process->lifeline[end], F_SETOWN, -process->pid) == 0)
            fcntl(process->lifeline[end], F_SETFL, O_ASYNC);
}

static void close_all(const int *fds, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fds[i] >= 0)
            close(fds[i]);
}

static void close_pipes(struct cs_process *process)
{
    close_all((int[]){process->out, process->err, process->failure}, 3);
    close_all(process->lifeline, 2);
    process->out = process->err = -1;
}

static bool open_pipe(int *ours, int *theirs)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return false;
    *ours = ends[0];
    *theirs = ends[1];
    return fcntl(*ours, F_SETFL, O_NONBLOCK) == 0;
}

int cs_process_start(struct cs_process *process, const struct cs_launch *launch)
{
    *process = (struct cs_process){
        .pid = -1, .parent = getpid(), .out = -1, .err = -1, .failure = -1, .lifeline = {-1, -1}};
    int theirs[] = {-1, -1, -1};
    sigset_t mask = block_signals();
    if (open_pipe(&process->out, &theirs[0]) && open_pipe(&process->err, &theirs[1]) &&
        open_pipe(&process->failure, &theirs[2]) && pipe2(process->lifeline, O_CLOEXEC) == 0) {
        fcntl(process->out, F_SETPIPE_SZ, PIPE_BYTES); /* a refusal costs only speed */
        guard_signals();
        process->pid = fork();
    }
    if (process->pid == 0)
        become(launch, process->parent, theirs[0], theirs[1], theirs[2]);
    int problem = process->pid < 0 ? errno : 0;
    close_all(theirs, CS_COUNT_OF(theirs));
    if (process->pid < 0) {
        close_pipes(process);
    } else {
        tie_lifeline(process);
        process->next = running;
        running = process;
    }
    if (!running)
        restore_signals();
    sigprocmask(SIG_SETMASK, &mask, NULL);
    return problem;
}

bool cs_process_has_exited(const struct cs_process *process, struct cs_fate *ending)
{
    siginfo_t info = {0};
    if (waitid(P_PID, process->pid, &info, WEXITED | WNOHANG | WNOWAIT) < 0) {
        *ending = (struct cs_fate){.start_error = errno};
        return true;
    }
    if (!info.si_pid)
        return false;
    if (read(process->failure, ending, sizeof *ending) == sizeof *ending)
        return true;
    *ending = info.si_code == CLD_EXITED ? (struct cs_fate){.status = info.si_status}
                                         : (struct cs_fate){.signal = info.si_status};
    return true;
}

void cs_process_end(struct cs_process *process)
{
    struct cs_fate ending;
    /* Reading all of /proc is spared where nothing points to a straggler. */
    kill_family(process,
                process->out >= 0 || process->err >= 0 || !cs_process_has_exited(process, &ending));
    close_pipes(process);

    sigset_t mask = block_signals();
    struct cs_process **link = &running;
    while (*link != process)
        link = &(*link)->next;
    *link = process->next;
    if (!running)
        restore_signals();
    sigprocmask(SIG_SETMASK, &mask, NULL);

    /* A process that is stuck in the kernel, as on a dead file server, may never die. */
    for (int i = 0; i < REAP_TRIES && waitpid(process->pid, NULL, WNOHANG) == 0; i++)
        nanosleep(&(struct timespec){.tv_nsec = REAP_NAP_NS}, NULL);
}
