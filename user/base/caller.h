/* Acting with the rights of the user who called sudo. Without sudo, these change nothing. */
#ifndef BASE_CALLER_H
#define BASE_CALLER_H

#include <sys/types.h>

/* Reads sudo's variables and takes on the caller's groups. Call once, before any thread starts. */
int caller_init(void);
uid_t caller_uid(void);

/* Becomes the caller for good, with no capabilities. Returns 0 or a negative errno. */
int caller_become(void);

/* Between these two, this thread's file accesses have the caller's rights. They keep errno. */
void caller_enter(void);
void caller_leave(void);

/* open(2) as the caller, close-on-exec. Returns the descriptor or a negative errno. */
int caller_open(const char *path, int flags, mode_t mode);
/* A nameless scratch file in the folder of `path`, as the caller. Returns as caller_open does. */
int caller_open_scratch(const char *path);

#endif
