/* Makes a capture fit for a public bug report. doc/developers/captures.md says what stays. */
#ifndef CLUSTERSTAT_ANONYMISE_ANONYMISE_H
#define CLUSTERSTAT_ANONYMISE_ANONYMISE_H

#include "clusterstat/config/settings.h"
#include "clusterstat/source/recording.h"

/* A capture, with all else that its answer rested on. */
struct cs_original {
    const struct cs_recording *recording;
    const struct cs_settings *settings;
    const char *script;       /* the text of a job script, or NULL */
    struct cs_names question; /* command-line arguments */
    const char *own_words;    /* the program's, between blanks, that may be among those */
};

struct cs_anonymised {
    struct cs_recording recording;
    const char *settings; /* as a YAML file */
    const char *script;   /* its directives, on the lines where they were; or NULL */
    struct cs_names question;
    /* Users, groups, accounts and hosts whose names are still found in it as numbers or as the
     * scheduler's words. Only a reader can tell whether those stand for them. */
    struct cs_names survivors;
};

struct cs_anonymised cs_anonymise(struct cs_arena *arena, const struct cs_original *original);

#endif
