#include "backend/sge/surplus.h"

#include <string.h>

#include "support/unit.h"

static const struct sge_surplus rules[] = {
    {.start = "<request ", .attribute = " weight="},
    {.start = "<limit name=\"time\"", .text = ""},
    {.start = "<limit ", .text = "infinity"},
    {.start = "<binding"},
    {0},
};

static const char *left_of(const char *text)
{
    return sge_cut_surplus(cs_copy(test_arena(), text), rules);
}

Test(sge_surplus, cuts_an_attribute_or_an_element)
{
    EXPECT_TEXT(left_of("<request name=\"a\" weight=\"0.5\">1</request>"),
                "<request name=\"a\">1</request>");
    EXPECT_TEXT(left_of("<request weight='\"' name='a'/>"), "<request name='a'/>");
    EXPECT_TEXT(left_of("<binding>NONE</binding>\n<next>"), "\n<next>");
    EXPECT_TEXT(left_of("<limit name=\"cpu\">infinity</limit><next>"), "<next>");
}

Test(sge_surplus, keeps_all_else)
{
    static const char *const kept[] = {
        "<request name=\"a\">x weight=\"1\"</request>",
        "<request weight=\"a>b\">1</request>",
        "<limit name=\"cpu\">600</limit>",
        "<limit name=\"time\">infinity</limit>",
        "<binding>a\nb</binding>",
        "<binding><core>1</core></binding>",
        "<binding/></binding>",
        "<binding>NONE</job>",
        "<slots>4</slots>",
    };
    for (size_t i = 0; i < CS_COUNT_OF(kept); i++)
        EXPECT_TEXT(left_of(kept[i]), kept[i]);
}

Test(sge_surplus, a_piece_may_end_anywhere)
{
    static const char *const whole[] = {"<binding>NONE</binding>", "<request weight=\"1\">"};
    for (size_t i = 0; i < CS_COUNT_OF(whole); i++)
        for (size_t length = 1; length < strlen(whole[i]); length++) {
            const char *piece = cs_copy_n(test_arena(), whole[i], length);
            EXPECT_TEXT(left_of(piece), piece);
        }
}
