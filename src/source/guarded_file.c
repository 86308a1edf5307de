#include "clusterstat/source/guarded_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "internal.h"

enum {
    INHERITED_FDS = 256
};

/* In memory that the child shares. A byte on the socket hands it to the other side. */
struct cs_guarded_exchange {
    int problem; /* an errno, or 0 */
    struct stat status;
    off_t offset;
    size_t length; /* wanted, and then read */
    char bytes[CS_GUARDED_BLOCK];
};

static int open_regular(const char *path, struct stat *status, int *fd)
{
    /* Only opening a FIFO or a device would already disturb it. */
    if (stat(path, status) < 0)
        return errno;
    if (S_ISREG(status->st_mode) &&
        ((*fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY)) < 0 || fstat(*fd, status) < 0))
        return errno;
    return S_ISREG(status->st_mode) ? 0 : EINVAL;
}

static _Noreturn void serve(const char *path, struct cs_guarded_exchange *exchange, int socket)
{
    /* If it is stuck for good, whoever reads our output must not wait for it. */
    for (int inherited = 0; inherited < INHERITED_FDS; inherited++)
        if (inherited != socket)
            close(inherited);
    int fd = -1;
    exchange->problem = open_regular(path, &exchange->status, &fd);
    for (char turn = 0; send(socket, &turn, 1, MSG_NOSIGNAL) == 1 &&
                        TEMP_FAILURE_RETRY(read(socket, &turn, 1)) == 1;) {
        ssize_t got = pread(fd, exchange->bytes, exchange->length, exchange->offset);
        exchange->problem = got < 0 ? errno : 0;
        exchange->length = (size_t)CS_MAX(got, 0);
    }
    _exit(0);
}

static int await_child(struct cs_guarded_file *file)
{
    int ready;
    do {
        double milliseconds = CS_MAX(1000 * (file->deadline - cs_monotonic_seconds()), 0);
        ready = poll(&(struct pollfd){.fd = file->socket, .events = POLLIN}, 1,
                     (int)CS_MIN(milliseconds, INT_MAX));
    } while (ready < 0 && errno == EINTR);
    file->is_stuck = ready <= 0;
    char turn;
    return file->is_stuck                      ? ETIMEDOUT
           : read(file->socket, &turn, 1) != 1 ? EIO
                                               : file->exchange->problem;
}

int cs_guarded_open(struct cs_guarded_file *file, const char *path, double deadline)
{
    *file = (struct cs_guarded_file){.deadline = deadline, .socket = -1};
    void *shared = mmap(NULL, sizeof *file->exchange, PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return errno;
    file->exchange = shared;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return errno;
    file->socket = ends[0];
    file->child = fork();
    if (file->child == 0) {
        close(ends[0]);
        serve(path, file->exchange, ends[1]);
    }
    int problem = errno;
    close(ends[1]);
    if (file->child > 0)
        problem = await_child(file);
    file->status = file->exchange->status;
    return problem;
}

int cs_guarded_read(struct cs_guarded_file *file, off_t offset, size_t length)
{
    file->exchange->offset = offset;
    file->exchange->length = CS_MIN(length, (size_t)CS_GUARDED_BLOCK);
    int problem = send(file->socket, "", 1, MSG_NOSIGNAL) == 1 ? await_child(file) : EIO;
    file->bytes = file->exchange->bytes;
    file->length = problem ? 0 : file->exchange->length;
    return problem;
}

void cs_guarded_close(struct cs_guarded_file *file)
{
    if (file->child > 0) {
        kill(file->child, SIGKILL);
        waitpid(file->child, NULL, file->is_stuck ? WNOHANG : 0);
    }
    if (file->socket >= 0)
        close(file->socket);
    if (file->exchange)
        munmap(file->exchange, sizeof *file->exchange);
}
