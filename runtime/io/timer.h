/* Sleeping Gs. Each P keeps a heap of those that fell asleep on it, and any M may run it. */
#ifndef RUNTIME_TIMER_H
#define RUNTIME_TIMER_H

#include "sched/state.h"

#pragma GCC visibility push(hidden)

bool timers_run(struct m *m, struct p *p); /* readies the Gs that are due; true if any was */
void timers_take_all_due(struct sl_g_list *due);
int64_t timers_earliest(void); /* over all Ps; FOREVER if there is none */
void timers_move(struct p *from, struct p *to);

#pragma GCC visibility pop

#endif
