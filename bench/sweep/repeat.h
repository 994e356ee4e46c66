/* The command that repeats this run, fit to be published. */
#ifndef BENCH_SWEEP_REPEAT_H
#define BENCH_SWEEP_REPEAT_H

/* "schedlab" and the words, quoted for a shell, without --out and --resume. A path that leaves the
 * working folder could name the user, and becomes PATH. The caller frees the text. */
char *repeat_command(const char *const *words);

#endif
