/* One file, from memory. */
#include <stdlib.h>
#include <string.h>

#include "clusterstat/config/settings.h"
#include "support/unit.h"

static struct cs_settings settings;
static struct cs_error error;

static int parse_bytes(const char *bytes, size_t length)
{
    settings = (struct cs_settings){0};
    struct cs_settings_file file = {"f", "/etc", bytes, length};
    return cs_settings_parse(test_arena(), &file, test_names("slurm sge"), &settings, &error);
}

static const struct cs_settings *parse(const char *text)
{
    cr_assert_eq(parse_bytes(text, strlen(text)), 0, "%s", error.text);
    return &settings;
}

static const char *refusal(const char *text)
{
    return parse_bytes(text, strlen(text)) < 0 ? error.text : "accepted";
}

static const char *repeated(const char *start, char filler, size_t count)
{
    char *text = cs_alloc(test_arena(), count + 1, 1);
    memset(text, filler, count);
    return cs_format(test_arena(), "%s%s", start, text);
}

Test(settings, reads_every_key)
{
    parse("cluster: csf\nbackend: SGE\ncommand_dir: /opt/bin\ntimeout: 2m\ngpu_resource: card\n"
          "cache: {dir: /var/c, ttl: 90s, config_ttl: 1h, share_jobs: false}\n"
          "hidden_queues: [a, b]\nmotd: |\n  one\n\n  two words\n"
          "environments:\n"
          "  - {name: Standard (4 GB/core), hostgroup: \"@standard\"}\n"
          "  - {name: A100, hosts: \"a[09-10]\", features: [x, y]}\n");
    EXPECT_TEXT(settings.site.cluster, "csf");
    EXPECT_TEXT(settings.backend, "sge");
    EXPECT_TEXT(settings.command_dir, "/opt/bin");
    EXPECT_NUMBER(settings.timeout, 120);
    EXPECT_TEXT(settings.gpu_resource, "card");
    EXPECT_TEXT(settings.cache.dir, "/var/c");
    EXPECT_NUMBER(settings.cache.ttl, 90);
    EXPECT_NUMBER(settings.cache.config_ttl, 3600);
    cr_expect(settings.cache.private_jobs);
    EXPECT_NAMES(settings.site.hidden_queues, "a b");
    EXPECT_TEXT(cs_names_join(test_arena(), settings.site.motd, "|"), "one|two words");
    cr_assert_eq(settings.site.environments.count, 2);
    EXPECT_TEXT(settings.site.environments.at[0].name, "Standard (4 GB/core)");
    EXPECT_NAMES(settings.site.environments.at[0].hostgroups, "@standard");
    EXPECT_NAMES(settings.site.environments.at[1].hosts, "a09 a10");
    EXPECT_NAMES(settings.site.environments.at[1].features, "x y");
    EXPECT_NAMES(settings.warnings, "");
}

Test(settings, takes_a_file_as_people_save_it)
{
    static const char *const forms[] = {
        "\xef\xbb\xbftimeout: 30\r\nmotd: a\r\n", "timeout: \"30\"",         "'timeout': 30 s\t# c",
        "---\ntimeout: 0.5m\n...\n---\n",         "{\"timeout\": 30.0}",     "timeout:\t00:00:30",
        "x: &base {timeout: 30}\n<<: *base",      "x: &t 30\ntimeout: *t\n", "timeout: >\n  30s\n"};
    for (size_t i = 0; i < CS_COUNT_OF(forms); i++) {
        cr_expect_eq(parse(forms[i])->timeout, 30, "%s", forms[i]);
        EXPECT_NAMES(settings.warnings, "");
    }
    EXPECT_TEXT(parse("cluster:\xc2\xa0x\xc2\xa0y")->site.cluster, "x y");
    static const char utf16[] = "\xff\xfem\0o\0t\0d\0:\0 \0\xe9\0\r\0\n\0";
    cr_assert_eq(parse_bytes(utf16, sizeof utf16 - 1), 0);
    EXPECT_NAMES(settings.site.motd, "\xc3\xa9");

    cr_expect(parse("cache: {share_jobs: No}")->cache.private_jobs);
    cr_expect(parse("cache: {share_jobs: \"OFF\"}")->cache.private_jobs);
    cr_expect_not(parse("cache: {share_jobs: yes}")->cache.private_jobs);
    EXPECT_TEXT(parse("cluster: no")->site.cluster, "no");
    EXPECT_NAMES(parse("hidden_queues: a, b")->site.hidden_queues, "a b");
    EXPECT_NAMES(parse("x: &q [a, b]\nhidden_queues: [*q, c]")->site.hidden_queues, "a b c");
    cr_expect_eq(parse("environments: {name: a, feature: b}")->site.environments.count, 1);
}

Test(settings, takes_nothing_as_nothing)
{
    static const char *const forms[] = {"",           "# only\n",           "---\n",
                                        "cluster: ~", "cluster:\ncache:\n", "cluster: NULL"};
    for (size_t i = 0; i < CS_COUNT_OF(forms); i++)
        cr_expect_null(parse(forms[i])->site.cluster, "%s", forms[i]);
    EXPECT_TEXT(parse("cluster: 'null'")->site.cluster, "null");
}

Test(settings, own_keys_win_over_merged_ones_and_earlier_over_later)
{
    parse("x: &a {ttl: 1, config_ttl: 2}\nz: &b {config_ttl: 3, dir: /d}\n"
          "cache: {ttl: 4, <<: [*a, *b]}");
    EXPECT_NUMBER(settings.cache.ttl, 4);
    EXPECT_NUMBER(settings.cache.config_ttl, 2);
    EXPECT_TEXT(settings.cache.dir, "/d");
}

Test(settings, resolves_paths)
{
    setenv("HOME", "/home/a", 1);
    EXPECT_TEXT(parse("command_dir: ~/bin")->command_dir, "/home/a/bin");
    EXPECT_TEXT(parse("command_dir: bin")->command_dir, "/etc/bin");
    EXPECT_CONTAINS(refusal("command_dir: $HOME/bin"), "only ~/ is expanded");
    unsetenv("HOME");
    EXPECT_CONTAINS(refusal("command_dir: ~/bin"), "HOME, which is not set");
}

Test(settings, errors_say_where_and_what)
{
    static const char *const cases[][2] = {
        {"\ncache:\n  ttl: soon", "f:3: cache.ttl: expected a duration"},
        {"timeout: 0", "f:1: timeout: expected a duration from 1s"},
        {"timeout: 25h", "not '25h'"},
        {"backend: condor", "f:1: backend: expected one of slurm, sge, not 'condor'"},
        {"cache: {share_jobs: maybe}", "cache.share_jobs: expected true or false"},
        {"cluster: [a]", "cluster: expected a name, not a list"},
        {"cache: /var/c", "f:1: cache: expected 'key: value' pairs (dir, ttl"},
        {"cluster=a", "f:1: expected 'key: value' pairs"},
        {"environments:\n- {name: a, hosts: b}\n- hosts: c",
         "f:3: environments: expected a 'name'"},
        {"environments:\n- {name: a, hots: b}", "did you mean 'hosts'?"},
        {"environments:\n- name: a\n  hosts: n[1-", "f:3: environments.hosts: "},
        {"environments: {name: a, hosts: b, host: c}", "another spelling of 'hosts'"},
        {"environments:\n- hostgroup: @standard",
         "f:2: after 'hostgroup': a name that starts with @ "
         "needs quotes"},
        {"environments: {hosts: n[1-2]}", "put quotes round"},
        {"motd: Note: this", "value with a colon"},
        {"cache:\n\tttl: 5", "f:2: after 'cache': a tab"},
        {"cache:\n  dir: a\n\tttl: 5", "indent with spaces"},
        {"cluster: a\n\ncluster: b", "f:3: cluster: already given on line 1"},
        {"cluster: a\n---\nmotd: b", "f:2: a second document"},
        {"cluster: \"a\n\n", "from line 1"},
        {"\nmotd: caf\xe9 open\n", "f:2: invalid"},
        {"motd: \"a\\0b\"", "NUL"},
        {"motd: &a [*a]", "*a needs a finished &a"},
        {"```yaml\nmotd: a\n```", "f:1: a backquote"},
        {"<<: 3", "<<: expected a mapping"},
        {"[a]: b", "expected a name as the key"},
    };
    for (size_t i = 0; i < CS_COUNT_OF(cases); i++)
        EXPECT_CONTAINS(refusal(cases[i][0]), cases[i][1]);
}

Test(settings, warns_of_unknown_keys)
{
    EXPECT_NUMBER(parse("timeout: 5\ncache:\n  share-jobs: no")->timeout, 5);
    EXPECT_NAMES(settings.warnings,
                 "f:3: unknown key 'cache.share-jobs' is ignored; did you mean 'share_jobs'?");
    cr_assert_eq(parse("zzzzzz: 1")->warnings.count, 1);
    EXPECT_CONTAINS(settings.warnings.at[0], "the keys here are cluster, backend");
}

Test(settings, refuses_what_is_past_a_limit)
{
    const char *laughs = "k0: &k0 [a, a, a, a]\n";
    for (int i = 0; i < 30; i++)
        laughs = cs_format(test_arena(), "%sk%d: &k%d [*k%d, *k%d, *k%d]\n", laughs, i + 1, i + 1,
                           i, i, i);
    EXPECT_CONTAINS(refusal(laughs), "too many values");
    EXPECT_CONTAINS(refusal(repeated("motd: ", '[', 500000)), "nested more than 32 deep");
    EXPECT_TEXT(refusal(repeated("", '#', CS_LARGEST_SETTINGS_FILE)), "accepted");
    EXPECT_CONTAINS(refusal(repeated("#", '#', CS_LARGEST_SETTINGS_FILE)), "limit of 1M");
    EXPECT_CONTAINS(refusal("environments: {name: a, hosts: [a, b, 'n[1-999999]']}"),
                    "more than 1000000 hosts");
}

Test(settings, any_text_is_read_or_refused_with_the_file_named)
{
    static const char *const pieces[] = {
        "cache", "environments", "motd", "hosts", "name", "ttl", ": ", ": ",
        "\n",    "\n  ",         "- ",   "[",     "]",    "{",   "}",  ", ",
        "&a ",   "*a",           "<<",   "\"",    "\t",   "@",   "~",  "---\n",
        "|\n",   "\xff",         "5",    "? ",    "!x "};
    test_seed(3);
    for (int i = 0; i < 5000; i++) {
        const char *text = test_text(pieces, CS_COUNT_OF(pieces), 12);
        if (parse_bytes(text, strlen(text)) < 0)
            cr_assert(strncmp(error.text, "f:", 2) == 0, "%s", text);
    }
}
