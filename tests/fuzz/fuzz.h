/* What the files of the fuzzer share. doc/developers/testing.md describes the targets. */
#ifndef CLUSTERSTAT_TESTS_FUZZ_H
#define CLUSTERSTAT_TESTS_FUZZ_H

#include "clusterstat/backend/command_line.h"
#include "clusterstat/backend/job_ops.h"
#include "clusterstat/session/session.h"
#include "clusterstat/store/store.h"

/* libFuzzer's side. */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

/* targets.c: a find unless it holds. */
void fuzz_require(bool holds, const char *otherwise);

/* bundle.c. A bundle is a capture in one text: a line "@@0 NAME" opens the output of the query
 * NAME. Any other exit status than 0 makes that text its standard error too. */
struct cs_source *fuzz_source(const char *bundle);
/* NULL if there is none. A query also takes one whose name is the start of its own and ends in
 * '.' or '-', so "slurm.job-" serves every job. */
char *fuzz_section(struct cs_arena *arena, const char *bundle, const char *name, int *status);

/* pieces.c. Between these two, an output that may come in pieces does. The second gives how many.
 */
void fuzz_start_cutting(void);
size_t fuzz_stop_cutting(void);
struct cs_answer *fuzz_next_piece(struct cs_source *source, const char *name,
                                  const char *ending) __asm__("__wrap_cs_source_next_piece");

/* reports.c. Each works out answers as the program does, as text and JSON, and drops them. */
struct cs_occupancy *fuzz_analyse(const struct cs_snapshot *snapshot, const struct cs_site *site);
void fuzz_report(struct cs_arena *arena, const struct cs_occupancy *occupancy);
void fuzz_why(struct cs_arena *arena, const struct cs_occupancy *occupancy, const char *bundle);
void fuzz_lives(struct cs_arena *arena, const struct cs_occupancy *occupancy, const char *bundle);
void fuzz_fit(struct cs_arena *arena, const struct cs_occupancy *occupancy,
              const struct cs_request *request);
void fuzz_line(struct cs_arena *arena, const struct cs_occupancy *occupancy,
               struct cs_command_line line);
void fuzz_check(struct cs_arena *arena, const struct cs_occupancy *occupancy, const char *script);
void fuzz_allocation(struct cs_arena *arena, struct cs_source *source);

/* mutate.c. Both give the new size. */
size_t fuzz_mutate_text(uint8_t *data, size_t size, size_t room);
size_t fuzz_mutate_image(uint8_t *data, size_t size);

#endif
