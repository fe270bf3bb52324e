/* Finding a command and its libraries, and setting up its environment. All runs as the caller. */
#ifndef ATTACH_COMMAND_H
#define ATTACH_COMMAND_H

#include <limits.h>

#include "base/vec.h"

typedef VEC(char *) path_list;

/* Searches PATH as a shell would. Returns 0, -ENOENT, or why a file that exists cannot be run. */
int command_find(const char *name, char path[PATH_MAX]);

/* Adds the program, a script's interpreter in its place, and the libraries that it starts with. */
void command_list_files(const char *path, path_list *files);
void path_list_free(path_list *paths);

/* Gives back the HOME, USER and LOGNAME that sudo replaced. */
void command_restore_identity(void);

#endif
