/* Nothing that a command starts stays behind. */
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shell.h"

TestSuite(source_process, .init = shell_set_up, .fini = shell_tear_down, .timeout = 60);

/* timeout(1) moves itself and its command to a process group of their own. */
static const char wrapper[] = "echo $$ >child; sleep 100 & echo $! >grandchild; "
                              "timeout 100 sh -c 'echo $$ >regrouped; exec sleep 100' & wait";
static const char *const family[] = {"child", "grandchild", "regrouped"};

static void await_family(void)
{
    for (size_t i = 0; i < CS_COUNT_OF(family); i++)
        shell_pid_in(family[i]);
}

static void expect_family_dead(void)
{
    for (size_t i = 0; i < CS_COUNT_OF(family); i++) {
        cr_expect(shell_dies(shell_pid_in(family[i])), "the %s lives", family[i]);
        unlink(family[i]);
    }
}

static struct cs_source *start(const char *script, double timeout)
{
    struct cs_source *source =
        cs_source_live(&(struct cs_source_options){.timeout = timeout}, &shell_fixture->error);
    shell_start(source, "q", script);
    return source;
}

Test(source_process, a_time_out_ends_the_family)
{
    struct cs_source *source = start(wrapper, 0.5);
    await_family();
    cr_expect_eq(cs_source_wait(source, "q")->outcome, CS_TIMED_OUT);
    expect_family_dead();
    cs_source_free(source);
}

Test(source_process, cancelling_ends_the_family)
{
    struct cs_source *source = start(wrapper, 50);
    await_family();
    cs_source_cancel(source, "q");
    expect_family_dead();
    cs_source_free(source);
}

Test(source_process, freeing_ends_the_family)
{
    struct cs_source *source = start(wrapper, 50);
    await_family();
    cs_source_free(source);
    expect_family_dead();
}

Test(source_process, a_grandchild_that_holds_the_pipe_stalls_nothing)
{
    struct cs_source *source = start("sleep 100 & echo $! >grandchild; echo done", 100);
    const struct cs_answer *answer = cs_source_wait(source, "q");
    cr_expect_eq(answer->outcome, CS_EXITED);
    cr_expect_str_eq(answer->out, "done\n");
    cr_expect(shell_dies(shell_pid_in("grandchild")));
    cs_source_free(source);
}

static pid_t fork_waiter(const char *script, int fatal)
{
    pid_t pid = fork();
    cr_assert_geq(pid, 0);
    if (pid == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        signal(fatal, SIG_DFL);
        cs_source_wait(start(script, 50), "q");
        _exit(0);
    }
    return pid;
}

static void expect_killed_by(pid_t pid, int fatal)
{
    int status;
    kill(pid, fatal);
    cr_assert_eq(waitpid(pid, &status, 0), pid);
    cr_expect(WIFSIGNALED(status) && WTERMSIG(status) == fatal);
}

Test(source_process, a_fatal_signal_ends_the_family_and_us)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    for (size_t i = 0; i < CS_COUNT_OF(signals); i++) {
        pid_t pid = fork_waiter(wrapper, signals[i]);
        await_family();
        expect_killed_by(pid, signals[i]);
        expect_family_dead();
    }
}

Test(source_process, even_sigkill_ends_the_process_group)
{
    pid_t pid = fork_waiter("echo $$ >child; sleep 100 & echo $! >grandchild; wait", SIGKILL);
    int grandchild = shell_pid_in("grandchild");
    expect_killed_by(pid, SIGKILL);
    cr_expect(shell_dies(shell_pid_in("child")));
    cr_expect(shell_dies(grandchild));
}

static volatile sig_atomic_t caught;

static void note(int number)
{
    caught = number;
}

Test(source_process, earlier_handlers_still_run_and_come_back)
{
    signal(SIGTERM, note);
    signal(SIGINT, note);
    signal(SIGHUP, SIG_IGN);
    struct cs_source *source = start(wrapper, 50);
    await_family();
    raise(SIGHUP); /* as under nohup */
    cr_expect_eq(cs_source_wait_any_for(source, (const char *[]){"q"}, 1, 0.05), 1);
    raise(SIGTERM);
    cr_expect_eq(caught, SIGTERM);
    expect_family_dead();
    cr_expect_eq(cs_source_wait(source, "q")->outcome, CS_BROKEN);
    cr_expect_eq(shell_ask(source, "next", "true")->outcome, CS_EXITED);
    cr_expect_eq(signal(SIGINT, SIG_DFL), note);
    cr_expect_eq(signal(SIGHUP, SIG_DFL), SIG_IGN);
    cs_source_free(source);
}
