#include "cli/mfaktc_ini.h"

#include "base/lines.h"
#include "base/text.h"

#include <inttypes.h>

static bool read_number(const char *key, char *value, uint64_t max, uint64_t *number,
                        tyto_error *err)
{
    value = cut_field(&value, '#');
    return parse_unsigned(value, max, number) ||
           fail(err, TYTO_BAD_INPUT, "%s must be a number from 0 to %" PRIu64 ", not '%.40s'.", key,
                max, value);
}

static void read_setting(settings *s, const char *key, char *value, tyto_error *err)
{
    factoring_settings *f = &s->factoring;
    uint64_t number = 0;
    if (text_same(key, "V5UserID"))
        s->user = value;
    else if (text_same(key, "ComputerID"))
        s->computer = value;
    else if (text_same(key, "Stages") && read_number(key, value, 1, &number, err))
        f->stages = number;
    else if (text_same(key, "StopAfterFactor") && read_number(key, value, 2, &number, err))
        f->stop_after_factor = number;
    else if (text_same(key, "Checkpoints") && read_number(key, value, UINT32_MAX, &number, err))
        f->no_checkpoints = number == 0;
    else if (text_same(key, "CheckpointDelay") && read_number(key, value, UINT32_MAX, &number, err))
        f->checkpoint_seconds = number ? number : 1;
    else if (text_same(key, "GPUSievePrimes") || text_same(key, "GPUSieveSize"))
        s->ignored_tuning = true;
}

bool mfaktc_ini_read_line(settings *s, char *line, int *status)
{
    tyto_error err = {0};
    const char *key = cut_field(&line, '=');
    if (line)
        read_setting(s, key, trim_space(line), &err);
    if (err.kind != TYTO_OK)
        *status = cli_fail(&err);
    return err.kind == TYTO_OK;
}
