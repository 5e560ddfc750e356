/* The chance that P-1 finds a factor, and the bounds that are worth their time. */
#ifndef TYTO_PM1_ODDS_H
#define TYTO_PM1_ODDS_H

#include <tyto/mersenne.h>

/* The share of the numbers near e^log_size whose prime factors are all at most b1, but for one
 * that may reach b2. */
double pm1_smooth_share(double log_size, double b1, double b2);
/* The task's depth of trial factoring, or what is usual for its exponent. */
double pm1_depth(const tyto_task *task);
double pm1_chance(const tyto_task *task, uint32_t b1, uint32_t b2);

typedef struct pm1_speeds {
    double squaring, product; /* seconds */
    uint32_t room;            /* for babies */
    double segment_seconds;
} pm1_speeds;

/* Fills in whichever bound is 0, so as to save the most expected time. */
void pm1_choose_bounds(const tyto_task *task, const pm1_speeds *speeds, uint32_t *b1, uint32_t *b2);

#endif
