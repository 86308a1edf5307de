/* Linked into the program, this ends its standard error with the milliseconds of CPU that it has
 * used apart from its scheduler calls: from starting the commands, and from taking in their output.
 */
#include <stdio.h>
#include <time.h>

#include "source/internal.h"

void real_start(struct cs_source *source, struct cs_call *call,
                const struct cs_query *query) __asm__("__real_cs_live_start");
void metered_start(struct cs_source *source, struct cs_call *call,
                   const struct cs_query *query) __asm__("__wrap_cs_live_start");
void real_step(struct cs_source *source, double seconds) __asm__("__real_cs_live_step");
void metered_step(struct cs_source *source, double seconds) __asm__("__wrap_cs_live_step");

static double in_calls; /* milliseconds */

static double used(void)
{
    struct timespec cpu;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu);
    return (double)cpu.tv_sec * 1e3 + (double)cpu.tv_nsec / 1e6;
}

void metered_start(struct cs_source *source, struct cs_call *call, const struct cs_query *query)
{
    double before = used();
    real_start(source, call, query);
    in_calls += used() - before;
}

void metered_step(struct cs_source *source, double seconds)
{
    double before = used();
    real_step(source, seconds);
    in_calls += used() - before;
}

__attribute__((destructor)) static void report(void)
{
    fprintf(stderr, "\n%.3f\n", used() - in_calls);
}
