/* What each plan measures. To make one shorter, drop cases, and keep its windows and repetitions.
 */
#include "cli/plans.h"

#define REFERENCE "gm,gmp,gmp-runnext"
#define MAIN REFERENCE ",adaptive,go"
#define RUNNEXT_AND_GO "gmp-runnext,go"
#define URING "gmp-runnext:file_io=uring"

static const struct plan_row bench_rows[] = {
    {"cpu,spawn,blocking,randread", REFERENCE, "ladder"},
    {"cpu,spawn,blocking,randread", "adaptive,go", "1,cores,128,1024"},
    {"blocking,randread", "go", "8,32"},
    {"yield,pingpong,fanout", MAIN, "1,2,cores,128"},
    {"pingpong:hogs=1", MAIN, "1"},
    {"skynet", MAIN, "1,cores"},
    {"net,server,phases", MAIN, "cores,128"},
    {0},
};

static const struct plan_row quick_rows[] = {
    {"spawn", REFERENCE, "cores,128"},
    {"pingpong", REFERENCE, "2"},
    {"pingpong:hogs=1", REFERENCE, "1"},
    {"blocking", REFERENCE, "cores,128"},
    {"blocking", "adaptive", "cores"},
    {"cpu", "gmp-runnext", "1,cores,128"},
    {0},
};

static const struct plan_row peers_rows[] = {
    {"yield,pingpong,spawn,skynet,net,fanout", "adaptive," RUNNEXT_AND_GO ",boost-fiber", "1,2"},
    {"cpu,fanout", RUNNEXT_AND_GO, "1,cores,8,128,1024"},
    {"blocking:wait=50us,blocking:wait=200us,blocking:wait=1ms,randread", RUNNEXT_AND_GO,
     "1,cores,4,8,32,128,1024"},
    {"randread", "adaptive," URING ",fio", "cores"},
    {0},
};

static const struct plan_row full_rows[] = {
    {NULL, NULL, "ladder"},
    {"pingpong:hogs=1,blocking:wait=0,blocking:wait=1ms,blocking:wait=10ms", NULL, "ladder"},
    {"blocking:rounds=10000", NULL, "ladder"},
    {"randread", URING, "ladder"},
    {NULL, "go,boost-fiber", "ladder"},
    {"blocking:wait=0,blocking:wait=1ms,blocking:wait=10ms,blocking:rounds=10000", "go", "ladder"},
    {"pingpong:hogs=1", "go", "ladder"},
    {NULL, "fio,threads", "cores"},
    {0},
};

static const struct plan plans[] = {
    {"bench", SWEEP_DEFAULT_REPS, SWEEP_DEFAULT_WINDOW_NS, bench_rows, {NULL, MAIN, "ladder"}},
    {"quick",
     SWEEP_DEFAULT_REPS,
     SWEEP_DEFAULT_WINDOW_NS,
     quick_rows,
     {NULL, REFERENCE ",adaptive", "1,cores,128"}},
    {"full", 10, 500 * SL_MS, full_rows, {NULL, MAIN, "ladder"}},
    {"peers",
     SWEEP_DEFAULT_REPS,
     SWEEP_DEFAULT_WINDOW_NS,
     peers_rows,
     {NULL, "adaptive," RUNNEXT_AND_GO ",boost-fiber", "1,cores,128"}},
};

const struct plan *plan_named(const char *name, struct sl_error *error)
{
    static const struct sl_setting about = {"--plan", SL_CHOICE,
                                            .choices = "bench|quick|full|peers"};
    int64_t index = 0;
    return sl_value_parse(&about, name, &index, error) ? &plans[index] : NULL;
}
