/* What is left of jobs' commands. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/lsf/lsf.h"
#include "site.h"

#define HEAD "Job <7>, User <u>, Project <p>, Status <PEND>, Queue <cpu>"
#define SUBMITTED "Fri Dec 25 08:00:00: Submitted from host <h>"
#define REASONS " PENDING REASONS:\n New job is waiting for scheduling;\n"

static void expect(size_t (*redact)(char *), const char *before, const char *after)
{
    char *text = strdup(before);
    for (int pass = 0; pass < 2; pass++) { /* a replay does it again */
        size_t length = redact(text);
        cr_expect_str_eq(text, after);
        cr_expect_eq(length, strlen(after));
    }
    free(text);
}

Test(lsf_redact, a_command_goes_whatever_it_imitates)
{
    static const char *const commands[] = {
        "run SECRET",
        "run=SECRET",
        "run;SECRET",
        "run>, Queue <SECRET>, Command <SECRET",
        "run x>, Job Description <SECRET",
        "run SEC\n                     RET",
        "run \nSECRET\n SECRET",
        ("run>\n" SUBMITTED ", Requested Resources <SECRET>;\n SECRET"),
        "run>\n\nJob <8>, Job Name <SECRET>, User <u>, Status <RUN>, Queue <SECRET",
    };
    for (size_t i = 0; i < CS_COUNT_OF(commands); i++) {
        char text[512];
        snprintf(text, sizeof text, HEAD ", Command <%s>\n" SUBMITTED ";\n" REASONS, commands[i]);
        expect(lsf_redact_details, text, HEAD ", Command <run>\n" SUBMITTED ";\n" REASONS);
    }
}

Test(lsf_redact, the_request_stays_and_other_commands_and_messages_go)
{
    expect(lsf_redact_details,
           HEAD "\n" SUBMITTED ", Pre-execute Command <a>, SECRET <b\n SECRET>, 2-4 Task(s), "
                "Requested Resources <mem>9 rusage[a=1, b=2]>, Specified Hosts <a>, <b>, "
                "Exclusive Execution, Post-execute Command <SECRET>;\n"
                "Fri Dec 25 08:01:00: External Message \"SECRET\" was posted;\n" REASONS
                "\n EXTERNAL MESSAGES:\n 0 u Dec 25 08:01 SECRET N\n\n",
           HEAD "\n" SUBMITTED ", 2-4 Task(s), Requested Resources <mem>9 rusage[a=1, b=2]>, "
                "Specified Hosts <a>, <b>, Exclusive Execution;\n" REASONS "\n\n");
}

#define LOGGED "Job <7>, User <u>, Project <p>"
#define AT "Fri Dec 25 08:01:00: "

Test(lsf_redact, a_history_keeps_paths_and_no_command_however_it_was_given)
{
    expect(lsf_redact_history,
           LOGGED ", Job Description <SECRET>, Command <run x>, Queue <SECRET>\n" SUBMITTED
                  ", to Queue <q>, CWD </w>, Output File (overwrite) <o.%J>, Pre-execute Command "
                  "<SECRET>;\n\n RUNLIMIT\n 1.0 min\n" AT "Parameters of Job are changed:\n"
                  "\t\t\t Job command changes to : SECRET\n SECRET\n1 SECRET;\n" AT
                  "Message <SECRET> requested;\n" AT "Exited;\n\nMAX MEM: 3 Mbytes\n",
           LOGGED
           ", Command <run>\n" SUBMITTED
           ", to Queue <q>, CWD </w>, Output File (overwrite) <o.%J>;\n RUNLIMIT\n 1.0 min\n" AT
           "Parameters\n" AT "Exited;\nMAX MEM: 3 Mbytes\n");
}

Test(lsf_redact, a_capture_keeps_only_the_first_of_plain_words)
{
    expect(lsf_redact_table_for_capture, JOBS_HEADER "1 u RUN cpu h c1 login SECRET Dec 25 09:00\n",
           JOBS_HEADER "1 u RUN cpu h c1 login ... Dec 25 09:00\n");
}

Test(lsf_redact, a_name_that_is_a_command_is_cut)
{
    expect(lsf_redact_table,
           JOBS_HEADER "1 u RUN cpu h c1 #!/bin/sh;export T=SECRET Dec 25 09:00\n"
                       "2 u PEND cpu h    -    mysql -pSECRET Dec 25 09:00\n"
                       "3 u PEND cpu h     T=SECRET run[4] Dec 25 09:00\n"
                       "4 u RUN cpu h c1 echo\nSECRET\nSECRET Dec 25 09:00\n"
                       "5 u RUN cpu h c1 lr=0.1     Dec 25 09:00\n"
                       "6 u RUN cpu h c1 ocean model Dec 25 09:00\n",
           JOBS_HEADER "1 u RUN cpu h c1 #!/bin/sh ... Dec 25 09:00\n"
                       "2 u PEND cpu h    -    mysql ... Dec 25 09:00\n"
                       "3 u PEND cpu h     T ...[4] Dec 25 09:00\n"
                       "4 u RUN cpu h c1 echo Dec 25 09:00\n"
                       "5 u RUN cpu h c1 lr=0.1     Dec 25 09:00\n"
                       "6 u RUN cpu h c1 ocean model Dec 25 09:00\n");
}

Test(lsf_redact, no_text_grows_and_one_that_is_cut_off_still_looks_it)
{
    static const char *const pieces[] = {HEAD,
                                         SUBMITTED,
                                         ", Command <",
                                         ", Reservation <",
                                         ", 4 Task(s)",
                                         "1 u RUN q h c ",
                                         " Dec 25 09:00",
                                         "\n",
                                         "\n",
                                         ">",
                                         ";",
                                         " ",
                                         "a=b",
                                         "[1]",
                                         "--------",
                                         ", "};
    unsigned seed = 1;
    for (int round = 0; round < 30000; round++) {
        char whole[1024] = "";
        for (int count = 1 + rand_r(&seed) % 12; count; count--)
            strcat(whole, pieces[(size_t)rand_r(&seed) % CS_COUNT_OF(pieces)]);
        char *text = strdup(whole);
        size_t before = strlen(text);
        size_t after = (round % 3 == 0   ? lsf_redact_table
                        : round % 3 == 1 ? lsf_redact_details
                                         : lsf_redact_history)(text);
        if (!after || after > before || after != strlen(text) ||
            (whole[before - 1] != '\n' && whole[before - 1] != ' ' && text[after - 1] == '\n'))
            cr_assert_fail("%s\nbecame\n%s", whole, text);
        free(text);
    }
}
