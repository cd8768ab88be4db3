/* The subcommands. The options' first operand is the subcommand's own name. */
#ifndef WEFT_TOOLS_COMMANDS_H
#define WEFT_TOOLS_COMMANDS_H

#include "options.h"

enum exit_status command_run(struct scope *scope, const struct options *options);
enum exit_status command_emit(struct scope *scope, const struct options *options);
enum exit_status command_explain(struct scope *scope, const struct options *options);
enum exit_status command_header(struct scope *scope, const struct options *options);
enum exit_status command_test(struct scope *scope, const struct options *options);

#endif
