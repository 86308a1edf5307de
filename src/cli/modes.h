/* One function for each mode. Each gives the exit status, and has said why if that is not 0. */
#ifndef CLUSTERSTAT_CLI_MODES_H
#define CLUSTERSTAT_CLI_MODES_H

#include "session.h"

int cs_mode_dashboard(struct cs_session *session);
int cs_mode_summary(struct cs_session *session);
int cs_mode_table(struct cs_session *session);
int cs_mode_node(struct cs_session *session);
int cs_mode_prometheus(struct cs_session *session);
int cs_mode_limits(struct cs_session *session);
int cs_mode_policy(struct cs_session *session);
int cs_mode_why(struct cs_session *session);
int cs_mode_fit(struct cs_session *session);
int cs_mode_check(struct cs_session *session);
int cs_mode_rank(struct cs_session *session);
/* Needs neither the YAML file nor a scheduler. */
int cs_mode_allocation(struct cs_session *session);
int cs_mode_capture(struct cs_session *session);
int cs_mode_refresh(struct cs_session *session);
/* Prepares the session itself, to go on where the YAML file is broken. */
int cs_mode_doctor(struct cs_session *session);
int cs_mode_help(struct cs_session *session);
int cs_mode_version(struct cs_session *session);

#endif
