/* What `dump` offers to other subcommands. */
#ifndef TP_CMD_DUMP_H
#define TP_CMD_DUMP_H

#include "kernels.h"
#include "program.h"

/* Optimises and lowers the program's module in place, and writes its page with the timed kernels.
 * Returns an exit status. */
int tp_write_profile_page(tp_program *program, const tp_kernel_report *kernels, const char *path);

#endif
