/* A command in a session of its own, which does not outlive this program. */
#ifndef CLUSTERSTAT_SOURCE_PROCESS_H
#define CLUSTERSTAT_SOURCE_PROCESS_H

#include <sys/types.h>

#include "clusterstat/source/source.h"

struct cs_launch {
    struct cs_names paths; /* where the program may be, in the order to try */
    char **argv, **envp;
};

/* Must stay in place from its start to its end. */
struct cs_process {
    pid_t pid, parent;
    int out, err; /* non-blocking; the reader may close one and set it to -1 */
    int failure;  /* where the child leaves a struct cs_fate if it cannot become the program */
    int lifeline[2];
    struct cs_process *next;
};

struct cs_fate {
    bool not_found;
    int start_error; /* an errno, or 0 if the program ran */
    int signal;      /* that killed it, or 0 */
    int status;
};

/* Copies what it needs of its arguments. */
struct cs_launch cs_launch_prepare(struct cs_arena *arena, const char *command_dir,
                                   struct cs_names passed_variables, const struct cs_query *query);

int cs_process_start(struct cs_process *process, const struct cs_launch *launch); /* 0 or errno */
/* Does not wait. */
bool cs_process_has_exited(const struct cs_process *process, struct cs_fate *ending);
/* Kills what is left of it and of its descendants, and closes its pipes. */
void cs_process_end(struct cs_process *process);

#endif
