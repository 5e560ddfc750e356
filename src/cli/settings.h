/* The options of `tyto work`, from the command line and from the folder's configuration. */
#ifndef TYTO_CLI_SETTINGS_H
#define TYTO_CLI_SETTINGS_H

#include "cli/cli.h"

enum { SETTINGS_OPTION_LIMIT = 24, SETTINGS_FILE_LIMIT = 8 };

/* What PRPLL's flags can ask for in place of running the work files. */
typedef enum settings_action {
    ACTION_WORK,
    ACTION_PRP,
    ACTION_LL,
    ACTION_VERIFY,
    ACTION_TUNE,
    ACTION_HELP,
    ACTION_VERSION
} settings_action;

typedef struct settings {
    const char *dir, *pool, *device, *user, *computer, *results, *proof_dir;
    uint64_t workers, iterations, proof, log;
    bool proof_given, wait, autoprimenet, smallest, keep;
    bool json; /* for `tyto status` */
    settings_action action;
    const char *operand; /* of the action */
    uint64_t ignored;    /* a bit for each row of PRPLL's flags that was given and has no effect */
    cli_option options[SETTINGS_OPTION_LIMIT]; /* they point at the members above */
    char *files[SETTINGS_FILE_LIMIT];          /* the configuration that the strings point into */
    size_t file_count;
    char *pool_path; /* the pool, from the current folder */
} settings;

/* Reads a command line into the settings. Like cli_parse, returns false once it has printed help
 * or a mistake, and then sets *status. */
typedef bool settings_reader(settings *s, int argc, char **argv, int *status);

/* Reads the pool's configuration, the folder's, and the command line, so that the last wins.
 * Free the settings even after a failure. */
bool settings_load(settings *s, settings_reader *read, int argc, char **argv, int *status);
void settings_free(settings *s);

extern const cli_command cmd_work;
/* Does what the settings ask for, and returns the exit code. */
int settings_run(const settings *s);

#endif
