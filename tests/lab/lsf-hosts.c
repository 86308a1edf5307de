/* Lets several LSF hosts, whose daemons all use the same ports, share one loopback interface: a
 * process listens on its host's address, and calls from it. The address stands in the host's domain
 * name, since a job has the variables of another host. lsf_cluster.py builds this together with
 * fast-clock.c, whose SPEED also shortens the daemons' pauses. */
#include <arpa/inet.h>
#include <dlfcn.h>
#include <sys/epoll.h>
#include <unistd.h>

#ifndef SPEED
#define SPEED 1
#endif

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

/* "Any address" and "this host" become the host's own. */
static const struct sockaddr *own(const struct sockaddr *address, struct sockaddr_in *copy)
{
    char text[INET_ADDRSTRLEN];
    if (!address || address->sa_family != AF_INET || getdomainname(text, sizeof text) < 0)
        return address;
    *copy = *(const struct sockaddr_in *)address;
    if (copy->sin_addr.s_addr == INADDR_ANY || copy->sin_addr.s_addr == htonl(INADDR_LOOPBACK))
        copy->sin_addr.s_addr = inet_addr(text);
    return (const struct sockaddr *)copy;
}

int bind(int fd, __CONST_SOCKADDR_ARG addr, socklen_t len)
{
    struct sockaddr_in copy;
    return REAL(bind)(fd, own(addr.__sockaddr__, &copy), len);
}

/* It fails, harmlessly, for a socket that is bound already or of another family. */
static void bind_caller(int fd)
{
    struct sockaddr_in any = {.sin_family = AF_INET};
    (void)bind(fd, &any, sizeof any);
}

int connect(int fd, __CONST_SOCKADDR_ARG addr, socklen_t len)
{
    struct sockaddr_in copy;
    bind_caller(fd);
    return REAL(connect)(fd, own(addr.__sockaddr__, &copy), len);
}

ssize_t sendto(int fd, const void *buf, size_t n, int flags, __CONST_SOCKADDR_ARG addr,
               socklen_t addr_len)
{
    struct sockaddr_in copy;
    bind_caller(fd);
    return REAL(sendto)(fd, buf, n, flags, own(addr.__sockaddr__, &copy), addr_len);
}

int epoll_wait(int epfd, struct epoll_event *events, int maxevents, int timeout)
{
    return REAL(epoll_wait)(epfd, events, maxevents, timeout > 0 ? timeout / SPEED : timeout);
}
