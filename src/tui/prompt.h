/* One line of typed text. */
#ifndef CLUSTERSTAT_TUI_PROMPT_H
#define CLUSTERSTAT_TUI_PROMPT_H

#include "canvas.h"

struct cs_prompt {
    const char *label; /* static: "Search: "; NULL: the prompt is closed */
    char text[1024];
};

enum cs_typing {
    CS_TYPING_EDITED,
    CS_TYPING_ENTERED,  /* the prompt has closed */
    CS_TYPING_CANCELLED /* likewise */
};

void cs_prompt_open(struct cs_prompt *prompt, const char *label, const char *text);
/* `key` is as curses gives it. */
enum cs_typing cs_prompt_type(struct cs_prompt *prompt, int key);
void cs_prompt_draw(const struct cs_prompt *prompt, struct cs_canvas *canvas);

#endif
