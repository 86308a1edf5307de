#include "match_parts.h"

void cs_start_item(struct cs_page *page, const char **label)
{
    cs_page_label(page, "  ", *label, CS_LABEL_CELL);
    *label = "";
}

void cs_print_items(struct cs_page *page, const char *label, struct cs_names items)
{
    CS_EACH (item, items) {
        cs_start_item(page, &label);
        cs_page_line(page, CS_ROLE_PLAIN, "%s", *item);
    }
}

void cs_print_blocker(struct cs_page *page, const struct cs_blocker *blocker)
{
    cs_page_text(page, CS_ROLE_PLAIN, blocker->text);
    cs_page_line(page, CS_ROLE_QUIET, "%s", blocker->inferred ? " (inferred)" : "");
}

enum cs_role cs_outlook_role(enum cs_outlook outlook)
{
    return outlook == CS_NOW ? CS_ROLE_FREE : outlook <= CS_WAIT ? CS_ROLE_WAITING : CS_ROLE_BROKEN;
}

struct cs_names cs_match_host_names(struct cs_arena *arena, const struct cs_match *match)
{
    struct cs_names names = {0};
    CS_EACH (use, match->hosts)
        cs_names_add(arena, &names, (*use)->host->short_name);
    return names;
}
