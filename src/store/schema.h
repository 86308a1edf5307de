/* The model as data: what each field of each stored struct holds. A new field takes one line in
 * schema.c; a new struct takes a table there and a line in CS_STORED_TYPES. */
#ifndef CLUSTERSTAT_STORE_SCHEMA_H
#define CLUSTERSTAT_STORE_SCHEMA_H

#include "clusterstat/model/history.h"
#include "clusterstat/model/snapshot.h"

/* Each refers only to those before it, so an image can hold no cycle. */
#define CS_STORED_TYPES(X)                                                                         \
    X(name, const char *)                                                                          \
    X(principal, struct cs_principal)                                                              \
    X(rule, struct cs_rule)                                                                        \
    X(hostgroup, struct cs_hostgroup)                                                              \
    X(user_list, struct cs_user_list)                                                              \
    X(pe, struct cs_pe)                                                                            \
    X(setting, struct cs_setting)                                                                  \
    X(record, struct cs_record)                                                                    \
    X(config_part, struct cs_config_part)                                                          \
    X(account, struct cs_account)                                                                  \
    X(membership, struct cs_membership)                                                            \
    X(qos, struct cs_qos)                                                                          \
    X(limit, struct cs_limit)                                                                      \
    X(access_part, struct cs_access_part)                                                          \
    X(resource, struct cs_resource)                                                                \
    X(gpus, struct cs_gpus)                                                                        \
    X(weight, struct cs_weight)                                                                    \
    X(queue, struct cs_queue)                                                                      \
    X(instance, struct cs_instance)                                                                \
    X(host, struct cs_host)                                                                        \
    X(reserved_host, struct cs_reserved_host)                                                      \
    X(reservation, struct cs_reservation)                                                          \
    X(hosts_part, struct cs_hosts_part)                                                            \
    X(need, struct cs_need)                                                                        \
    X(request, struct cs_request)                                                                  \
    X(share, struct cs_share)                                                                      \
    X(job, struct cs_job)                                                                          \
    X(jobs_part, struct cs_jobs_part)                                                              \
    X(life, struct cs_life)                                                                        \
    X(history, struct cs_history)                                                                  \
    X(submission, struct cs_submission)                                                            \
    X(wait_record, struct cs_wait_record)                                                          \
    X(part_info, struct cs_part_info)

#define CS_STORED_ENUMERATOR(name, type) CS_STORED_##name,
enum cs_stored_type {
    CS_STORED_TYPES(CS_STORED_ENUMERATOR) CS_STORED_TYPE_COUNT
};

enum cs_field_kind {
    CS_FIELD_TEXT,    /* may be NULL */
    CS_FIELD_NAME,    /* text that is never NULL */
    CS_FIELD_LIST,    /* of `target`; of up to `most` items, unless that is 0 */
    CS_FIELD_TABLE,   /* the one list of `target`, with up to `most` items */
    CS_FIELD_POINTER, /* to one `target`; never NULL */
    CS_FIELD_INDEX,   /* uint32_t, into the table of `target` */
    CS_FIELD_ENUM,    /* up to `most` */
    CS_FIELD_BOOL,
    CS_FIELD_NUMBER, /* int64_t, from `least` to `most` */
    CS_FIELD_BOUND,  /* likewise, or CS_UNLIMITED */
    CS_FIELD_REAL,   /* double, within `most` of 0 */
    CS_FIELD_UNSTORED
};

struct cs_field {
    const char *name;
    size_t offset, size;
    enum cs_field_kind kind;
    enum cs_stored_type target;
    int64_t least, most; /* `least` means "not known", and is written for a number out of range */
};

struct cs_schema {
    const char *name;
    size_t size;
    const struct cs_field *fields;
    size_t field_count;
};

const struct cs_schema *cs_schema_of(enum cs_stored_type type);
enum cs_stored_type cs_stored_type_of(enum cs_part part);

static inline bool cs_field_admits_number(const struct cs_field *field, int64_t number)
{
    return (number >= field->least && number <= field->most) ||
           (number == CS_UNLIMITED && field->kind == CS_FIELD_BOUND);
}

static inline bool cs_field_admits_real(const struct cs_field *field, double real)
{
    return real >= (double)-field->most && real <= (double)field->most;
}

#endif
