/* The report on a set of parameters. */
#include "base/report.h"
#include "milkyway/counts.h"
#include "milkyway/separate.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_DOTS = 16000, COMPONENTS = 1 + MW_MOST_STREAMS };

static const char *const names[COMPONENTS] = {"Background", "Stream 1", "Stream 2",
                                              "Stream 3",   "Stream 4", "Stream 5",
                                              "Stream 6",   "Stream 7", "Stream 8"};

typedef struct page {
    report out;
    const tyto_mw *mw;
    const tyto_mw_model *model;
    const tyto_mw_set *set;
    const tyto_mw_fit *fit;
    tyto_mw_separation separation;
    mw_counts counts;
    double x[MOST_DOTS], y[MOST_DOTS];
} page;

static void add_value(page *p, size_t index)
{
    double value = p->set->at[index];
    if (p->fit && p->fit->at_bound[index])
        report_cell(&p->out, "%.6g (at a bound)", value);
    else if (p->fit && isfinite(p->fit->uncertainty.at[index]))
        report_cell(&p->out, "%.6g \xc2\xb1 %.2g", value, p->fit->uncertainty.at[index]);
    else
        report_cell(&p->out, "%.6g", value);
}

static void add_component(page *p, uint32_t component, size_t from, size_t to)
{
    report_row(&p->out);
    report_cell(&p->out, "%s", names[component]);
    report_cell(&p->out, "%.0f", p->separation.expected[component]);
    for (size_t i = from; i < to; i++)
        add_value(p, i);
}

static void add_parameters(page *p)
{
    report_heading(&p->out, "Parameters");
    report_table_begin(&p->out, (const char *[]){"", "Stars", "Halo weight", "Flattening q", NULL});
    add_component(p, 0, 0, TYTO_MW_PER_BACKGROUND);
    report_table_end(&p->out);
    report_paragraph(&p->out, "Each stream is a cylinder with a Gaussian cross-section.%s",
                     p->fit ? " Uncertainties are one standard deviation." : "");
    report_table_begin(&p->out, (const char *[]){"", "Stars", "epsilon", "mu (degrees)", "r (kpc)",
                                                 "theta", "phi", "sigma (kpc)", NULL});
    for (uint32_t s = 0; s < p->model->streams; s++)
        add_component(p, 1 + s, TYTO_MW_STREAM(s), TYTO_MW_STREAM(s + 1));
    report_table_end(&p->out);
}

static report_plot wedge_plot(const page *p, const char *caption)
{
    const tyto_mw_area *wedge = &p->model->areas[0];
    return (report_plot){.caption = caption,
                         .x = {"mu, along the stripe (degrees)", wedge->mu.min, wedge->mu.max},
                         .y = {"magnitude g (fainter is farther)", wedge->g.min, wedge->g.max}};
}

static void add_map(page *p, const char *caption, const float *values, report_axis scale)
{
    report_plot plot = wedge_plot(p, caption);
    plot.map = &(report_map){values, MW_MU_BINS, MW_G_BINS, scale, scale.min < 0};
    report_figure(&p->out, &plot);
}

static void add_maps(page *p)
{
    const mw_counts *c = &p->counts;
    report_axis scale = {"stars in a bin", 0, 1};
    float residuals[MW_BINS];
    for (int bin = 0; bin < MW_BINS; bin++) {
        scale.max = fmax(scale.max, c->seen[bin]);
        residuals[bin] = c->predicted[bin] > 0
                             ? (c->seen[bin] - c->predicted[bin]) / sqrtf(c->predicted[bin])
                             : NAN;
    }
    report_heading(&p->out, "The wedge");
    if (c->outside > 0)
        report_paragraph(&p->out, "Stars outside the wedge, and so not drawn: %zu.", c->outside);
    add_map(p, "The stars.", c->seen, scale);
    add_map(p, "The model, on the same scale.", c->predicted, scale);
    add_map(p, "The residual: stars less model, over the square root of the model.", residuals,
            (report_axis){"standard deviations", -4, 4});
}

static void add_profile(page *p)
{
    const tyto_mw_range *range = &p->model->areas[0].mu;
    uint32_t components = 1 + p->model->streams;
    double mu[MW_MU_BINS];
    double sums[COMPONENTS + 2][MW_MU_BINS] = {{0}};
    for (int bin = 0; bin < MW_BINS; bin++) {
        int column = bin % MW_MU_BINS;
        mu[column] = range->min + (range->max - range->min) * (column + 0.5) / MW_MU_BINS;
        sums[0][column] += p->counts.seen[bin];
        sums[1][column] += p->counts.predicted[bin];
        for (uint32_t c = 0; c < components; c++)
            sums[2 + c][column] += p->counts.parts[c][bin];
    }
    report_series series[COMPONENTS + 2] = {
        {"Stars (rings) and model", REPORT_RINGS, 7, mu, sums[0], MW_MU_BINS},
        {NULL, REPORT_LINE, 7, mu, sums[1], MW_MU_BINS}};
    for (uint32_t c = 0; c < components; c++)
        series[2 + c] = (report_series){names[c], REPORT_LINE, (int)c, mu, sums[2 + c], MW_MU_BINS};
    report_plot plot = wedge_plot(p, "Along the stripe, at all distances.");
    plot.y = (report_axis){.label = "stars in a bin"};
    plot.series = series;
    plot.series_count = 2 + components;
    report_figure(&p->out, &plot);
}

static void add_members(page *p, const uint8_t *labels)
{
    size_t stars = p->mw->stars->count;
    report_heading(&p->out, "The stars by stream");
    report_paragraph(&p->out, "Each star is given to one component at random, with the probability "
                              "that the model gives it of belonging there.");
    for (uint32_t c = 0; c <= p->model->streams; c++) {
        size_t drawn = p->separation.drawn[c];
        size_t stride = drawn / MOST_DOTS + 1;
        report_series dots = {names[c], REPORT_DOTS, (int)c, p->x, p->y, 0};
        for (size_t i = 0, seen = 0; i < stars; i++) {
            if (labels[i] == c && seen++ % stride == 0) {
                mw_star_place(p->mw, i, &p->x[dots.count], &p->y[dots.count]);
                dots.count++;
            }
        }
        char caption[80];
        (void)snprintf(caption, sizeof caption, "%zu stars, with %zu shown.", drawn, dots.count);
        report_plot plot = wedge_plot(p, caption);
        plot.series = &dots;
        plot.series_count = 1;
        report_figure(&p->out, &plot);
    }
}

static void add_convergence(page *p)
{
    const tyto_mw_fit *fit = p->fit;
    double scale = MW_LN10 * (double)p->mw->stars->count;
    double *median = p->y + fit->generations;
    for (uint32_t i = 0; i < fit->generations; i++) {
        p->x[i] = i + 1;
        p->y[i] = scale * (fit->best_history[i] - fit->result.likelihood);
        median[i] = fit->median_history[i] == TYTO_MW_NOT_FINITE
                        ? NAN
                        : scale * (fit->median_history[i] - fit->result.likelihood);
    }
    const report_series series[] = {
        {"Best member", REPORT_LINE, 1, p->x, p->y, fit->generations},
        {NULL, REPORT_RINGS, 1, p->x, p->y, fit->generations > 1 ? 0 : 1},
        {"Median member", REPORT_LINE, 2, p->x, median, fit->generations}};
    report_heading(&p->out, "Convergence");
    report_figure(&p->out, &(report_plot){.caption = "The population against the finished fit.",
                                          .x.label = "generation",
                                          .y.label = "natural log of the likelihood ratio",
                                          .series = series,
                                          .series_count = 3});
}

static void add_summary(page *p, const tyto_mw_result *result)
{
    char title[48];
    (void)snprintf(title, sizeof title, "SDSS stripe %u, %u stream%s", p->model->wedge,
                   p->model->streams, p->model->streams == 1 ? "" : "s");
    report_begin(&p->out, title);
    report_paragraph(&p->out, "The likelihood is %.12f: the mean log10 for each of %zu stars.",
                     result->likelihood, p->mw->stars->count);
    if (p->fit)
        report_paragraph(&p->out,
                         "The fit took %u generation%s and %.0f evaluations. Its Bayesian "
                         "information criterion is %.2f; among fits of these stars, the lowest "
                         "has the best number of streams.",
                         p->fit->generations, p->fit->generations == 1 ? "" : "s",
                         (double)p->fit->evaluations, p->fit->bic);
}

bool tyto_mw_report(tyto_mw *mw, const tyto_mw_set *set, const tyto_mw_result *result,
                    const tyto_mw_fit *fit, const char *path, tyto_error *err)
{
    page *p = allocate(sizeof *p, err);
    uint8_t *labels = p ? mw_draw_labels(mw, set, result, 1, &p->separation, err) : NULL;
    if (labels) {
        p->mw = mw;
        p->model = &mw->tables.model;
        p->set = set;
        p->fit = fit;
        mw_count(mw, set, result, &p->counts);
        add_summary(p, result);
        add_parameters(p);
        add_maps(p);
        add_profile(p);
        add_members(p, labels);
        if (fit)
            add_convergence(p);
    }
    bool ok = labels && report_write(&p->out, path, err);
    free(labels);
    free(p);
    return ok;
}
