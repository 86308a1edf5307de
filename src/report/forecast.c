/* A forecast in words and as JSON. */
#include <time.h>

#include "clusterstat/base/text.h"
#include "clusterstat/report/waits.h"
#include "parts.h"

/* Each step divides the next, so rounding never swaps two times. */
static int64_t step_for(int64_t wait)
{
    return wait < 10 * CS_MINUTE ? CS_MINUTE
           : wait < CS_HOUR      ? 5 * CS_MINUTE
           : wait < 6 * CS_HOUR  ? 10 * CS_MINUTE
           : wait < CS_DAY       ? 30 * CS_MINUTE
                                 : CS_HOUR;
}

static int64_t rounded_up(int64_t time, int64_t now)
{
    int64_t step = step_for(time - now);
    struct tm local = {0};
    localtime_r(&(time_t){(time_t)time}, &local);
    return time + (step - (time + local.tm_gmtoff) % step) % step;
}

const char *cs_forecast_time_text(struct cs_arena *arena, int64_t time, int64_t now)
{
    return cs_time_text(arena, rounded_up(time, now), now);
}

const char *cs_rough_wait_text(struct cs_arena *arena, int64_t wait)
{
    int64_t step = wait < 3 * CS_HOUR ? step_for(wait) : wait < 2 * CS_DAY ? CS_HOUR : CS_DAY;
    return wait < CS_MINUTE ? "under 1 min"
                            : cs_duration_text(arena, (wait + step / 2) / step * step);
}

const char *cs_forecast_text(struct cs_arena *arena, struct cs_forecast forecast, int64_t now)
{
    int64_t likely = rounded_up(forecast.likely, now), by = rounded_up(forecast.by, now);
    return cs_format(arena, "%s (%s), and nine times in ten no later than %s",
                     cs_time_text(arena, likely, now), cs_rough_wait_text(arena, likely - now),
                     by == likely ? "that" : cs_time_text(arena, by, now));
}

void cs_add_forecast_caveats(struct cs_arena *arena, struct cs_names *caveats,
                             struct cs_forecast forecast, const char *caveat)
{
    if (forecast.basis == CS_FROM_PLAN)
        cs_names_add_once(arena, caveats,
                          "The forecast is a plan alone, with no past waits to correct it.");
    if (caveat)
        cs_names_add_once(arena, caveats, caveat);
}

json_t *cs_forecast_json(struct cs_arena *arena, struct cs_forecast forecast)
{
    static const char *const bases[] = {
        [CS_FROM_PLAN] = "plan", [CS_FROM_HISTORY] = "history", [CS_FROM_BOTH] = "both"};
    if (!forecast.basis)
        return json_null();
    return json_pack("{sososssI}", "likely", cs_json_time(arena, forecast.likely), "by",
                     cs_json_time(arena, forecast.by), "basis", bases[forecast.basis], "samples",
                     (json_int_t)forecast.samples);
}

static const char *sooner_text(struct cs_arena *arena, const struct cs_sooner *sooner, int64_t now)
{
    return cs_format(
        arena, "%s, %s%s%s", sooner->change, sooner->starts_now ? "now" : "likely ",
        sooner->starts_now ? "" : cs_forecast_time_text(arena, sooner->forecast.likely, now),
        sooner->proviso);
}

void cs_print_sooner(struct cs_page *page, struct cs_sooners sooners, const char *submit,
                     int64_t now)
{
    const char *label = "Sooner";
    CS_EACH (sooner, sooners) {
        bool has_command = sooner->command.count;
        cs_start_item(page, &label);
        cs_page_add(page, CS_ROLE_PLAIN, "%s: %s", sooner_text(page->arena, sooner, now),
                    has_command ? "" : submit);
        cs_page_line(page, CS_ROLE_COMMAND, "%s",
                     cs_shell_command(page->arena, has_command ? sooner->command : sooner->submit));
    }
}
