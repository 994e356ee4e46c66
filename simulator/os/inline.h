/* Stands in for the runtime's os/inline.h. Nothing is inline here, so that a compiled policy holds
 * none of the simulator's insides. */
#ifndef SIMULATOR_OS_INLINE_H
#define SIMULATOR_OS_INLINE_H

void *os_thread_pointer(void);
void os_prefetch_to_read(const void *address);
void os_prefetch_to_write(const void *address);
void os_pause(int times);
void os_lock_wanted(bool is_scheduler_lock);
void os_lock_taken(bool is_scheduler_lock);
void os_stack_changes(void **save_sp, void *sp);

#endif
