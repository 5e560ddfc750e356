/* SETI@home's test of two results for the same workunit. */
#include "seti/files/fields.h"

#include <math.h>

/* The worst field's difference, as a multiple of its limit. */
static double distance(const tyto_seti_signal *a, const tyto_seti_signal *b,
                       const seti_field **worst)
{
    double most = 0;
    for (const seti_field *f = seti_fields; f->name; f++) {
        if (!(f->checked >> a->kind & 1))
            continue;
        double x = seti_field_get(f, a);
        double y = seti_field_get(f, b);
        double gap = fabs(x - y);
        if (f->offset == offsetof(tyto_seti_signal, ra))
            gap = fabs(remainder(gap, 24));
        double limit = f->limit * (f->relative ? fmax(fabs(x), fabs(y)) : 1);
        double excess = gap == 0 ? 0 : gap / fmax(limit, 1e-300);
        if (excess > most) {
            most = excess;
            *worst = f;
        }
    }
    return most;
}

static bool find_match(const tyto_seti_result *others, tyto_seti_difference *d)
{
    double least = INFINITY;
    for (size_t i = 0; i < others->count; i++) {
        const tyto_seti_signal *other = &others->signals[i];
        if (other->kind != d->signal->kind || other->best != d->signal->best)
            continue;
        const seti_field *field = NULL;
        double apart = distance(d->signal, other, &field);
        if (apart <= 1 || !field)
            return true;
        if (apart <= least) {
            least = apart;
            d->field = field->name;
            d->value = seti_field_get(field, d->signal);
            d->other = seti_field_get(field, other);
        }
    }
    return false;
}

tyto_seti_verdict tyto_seti_compare(const tyto_seti_result *a, const tyto_seti_result *b,
                                    void (*differs)(void *context, const tyto_seti_difference *),
                                    void *context)
{
    const tyto_seti_result *sides[] = {a, b};
    bool strong = true;
    bool weak = true;
    for (int side = 0; side < 2; side++) {
        size_t matched = 0;
        for (size_t i = 0; i < sides[side]->count; i++) {
            tyto_seti_difference d = {.side = side, .signal = &sides[side]->signals[i]};
            if (find_match(sides[1 - side], &d))
                matched++;
            else if (differs)
                differs(context, &d);
        }
        strong = strong && matched == sides[side]->count;
        weak = weak && matched > 0 && 2 * matched >= sides[side]->count;
    }
    return strong ? TYTO_SETI_STRONG : weak ? TYTO_SETI_WEAK : TYTO_SETI_DIFFERENT;
}
