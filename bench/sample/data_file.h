/* The files that workloads read: the user's, or one of our own that is made once and kept. */
#ifndef BENCH_SAMPLE_DATA_FILE_H
#define BENCH_SAMPLE_DATA_FILE_H

#include "settings.h"

/* Refuses what cannot be read at random: a folder, a pipe, a tiny or unreadable file. */
bool user_file_check(const char *path, struct sl_error *error);

/* `folder` if given, or else schedlab in the user's cache folder. The caller frees it. */
char *data_folder(const char *folder, struct sl_error *error);

/* The path of our file of this size. The caller frees it. */
char *data_file_path(const char *folder, int64_t size);

/* Writes that file, unless it is there and sound. Several processes may call this at once. */
bool data_file_ensure(const char *folder, int64_t size, struct sl_error *error);

#endif
