/* Files made from the tables of commands and options, so that they never differ from --help. */
#ifndef CLI_GENERATE_H
#define CLI_GENERATE_H

#include "cli/command.h"

void generate_man(void);
void generate_bash(void);
void generate_zsh(void);
void generate_fish(void);

#endif
