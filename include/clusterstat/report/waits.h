/* Forecasts in words, and the report of recent waits. Callers own the JSON that they get. */
#ifndef CLUSTERSTAT_REPORT_WAITS_H
#define CLUSTERSTAT_REPORT_WAITS_H

#include "clusterstat/forecast/forecast.h"
#include "clusterstat/report/json.h"

/* "16:40": rounded up, and more coarsely the further off it is. */
const char *cs_forecast_time_text(struct cs_arena *arena, int64_t time, int64_t now);
/* Adds, once each, a sentence if it rests on no history, and its `caveat` unless that is NULL. */
void cs_add_forecast_caveats(struct cs_arena *arena, struct cs_names *caveats,
                             struct cs_forecast forecast, const char *caveat);

/* For cs_table_of_rows() only, with cs_wait_summary. */
extern const struct cs_table_kind cs_waits_table;

/* The table with a histogram beside each row, and the track record. */
void cs_waits_report(struct cs_page *page, const struct cs_table *waits,
                     struct cs_track_record record, bool ascii);
json_t *cs_waits_json(const struct cs_table *waits, struct cs_track_record record);

#endif
