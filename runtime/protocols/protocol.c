/* Choosing the protocols for a run. protocol.h lists them. */
#include "io/poller.h"
#include "sched/scheduler.h"

struct protocol protocol;

void protocol_choose(void)
{
    lock_wait_hook = NULL;
    protocol = (struct protocol){
        .find_work = find_work,
        .search = search_for_work,
        .has_work_to_steal = p_has_work,
        .wake_successor = wake_spinner,
        .wake_if_a_p_is_idle = wake_spinner_if_a_p_is_idle,
        .inject = gs_share_out,
        .hand_off = p_hand_off,
        .take_idle_p = idle_p_pop_with_lock,
        .poll_for_monitor = poller_poll_if_overdue,
        .start_the_world = start_the_world,
    };
    if (serial_suits(&run.traits)) {
        serial_install();
        return;
    }
    protocol.prompt = prompt_suits(&run.policy, &run.traits);
    if (run.policy.stealable)
        reserved_install();
    if (run.traits.wake == SL_WAKE_EACH)
        wake_each_install();
    if (run.policy.worth_stealing)
        hinted_install();
    if (run.traits.search_ns)
        long_search_install();
    if (run.traits.handoff == SL_HANDOFF_LEND)
        lending_install();
}

void protocol_stop(void)
{
    if (protocol.serial)
        serial_join_poller();
}

void protocol_fini(void)
{
    if (protocol.lending)
        loan_caches_fini();
}
