/* Makes the wall clock run SPEED times as fast from ORIGIN on, for every process that loads it.
 * Monotonic clocks, sleeps and socket time-outs stay real. private_slurm.py installs it. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

/* Unless the compiler is told otherwise, the clock is the real one. ORIGIN is a Unix time. */
#ifndef SPEED
#define SPEED 1
#define ORIGIN 0LL
#endif

static const int64_t BILLION = 1000000000;

static struct timespec scaled(const struct timespec *at, int64_t times, int64_t over)
{
    int64_t since = ((at->tv_sec - ORIGIN) * BILLION + at->tv_nsec) * times / over;
    return (struct timespec){ORIGIN + since / BILLION, since % BILLION};
}

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    int result = (int)syscall(SYS_clock_gettime, clock_id, tp);
    if (!result && (clock_id == CLOCK_REALTIME || clock_id == CLOCK_REALTIME_COARSE))
        *tp = scaled(tp, SPEED, 1);
    return result;
}

int gettimeofday(struct timeval *tv, void *tz)
{
    struct timespec exact;
    (void)tz;
    clock_gettime(CLOCK_REALTIME, &exact);
    *tv = (struct timeval){exact.tv_sec, exact.tv_nsec / 1000};
    return 0;
}

time_t time(time_t *timer)
{
    struct timespec exact;
    clock_gettime(CLOCK_REALTIME, &exact);
    if (timer)
        *timer = exact.tv_sec;
    return exact.tv_sec;
}

/* Slurm's daemons pace themselves with this call. A deadline before ORIGIN is a monotonic one. */
int pthread_cond_timedwait(pthread_cond_t *cond, pthread_mutex_t *mutex,
                           const struct timespec *abstime)
{
    static int (*real)(pthread_cond_t *, pthread_mutex_t *, const struct timespec *);
    if (!real)
        real = dlsym(RTLD_NEXT, "pthread_cond_timedwait");
    struct timespec deadline = abstime->tv_sec < ORIGIN ? *abstime : scaled(abstime, 1, SPEED);
    return real(cond, mutex, &deadline);
}
