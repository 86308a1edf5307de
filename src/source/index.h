/* A capture's index, as doc/developers/captures.md describes it. */
#ifndef CLUSTERSTAT_SOURCE_INDEX_H
#define CLUSTERSTAT_SOURCE_INDEX_H

#include <stdio.h>

#include "clusterstat/source/recording.h"
#include "zone.h"

#define CS_INDEX_FILE "index.txt"
#define CS_INDEX_MAGIC "clusterstat-capture"
#define CS_INDEX_VERSION 1
#define CS_TOKEN_LENGTH 6

const char *cs_outcome_name(enum cs_outcome outcome);

void cs_index_write(FILE *file, struct cs_arena *arena, const struct cs_index *index);
/* Fills a zeroed index, cutting `text` up. An error names the line. */
int cs_index_read(struct cs_arena *arena, char *text, struct cs_index *index,
                  struct cs_error *error);

#endif
