/* Launches that are recorded once and replayed. */
#include "gpu/backend.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

void gpu_record_begin(gpu *g)
{
    assert(!g->recording);
    g->recording = allocate(sizeof *g->recording, &g->error);
    if (g->recording) {
        g->recording->next = g->sequences;
        g->sequences = g->recording;
    }
}

static size_t aligned(size_t bytes)
{
    return (bytes + 15) / 16 * 16;
}

void gpu_record(gpu *g, const gpu_kernel *kernel, const gpu_launch *launch)
{
    size_t at = aligned(sizeof(gpu_step) + launch->arg_count * sizeof(gpu_arg));
    size_t size = at;
    for (size_t i = 0; i < launch->arg_count; i++)
        size += aligned(launch->args[i].bytes);
    gpu_step *step = allocate(size, &g->error);
    if (!step)
        return;
    step->kernel = kernel;
    step->launch = *launch;
    step->launch.args = step->args;
    for (size_t i = 0; i < launch->arg_count; i++) {
        gpu_arg arg = launch->args[i];
        if (arg.value)
            arg.value = memcpy((char *)step + at, arg.value, arg.bytes);
        step->args[i] = arg;
        at += aligned(arg.bytes);
    }
    gpu_sequence *sequence = g->recording;
    *(sequence->last ? &sequence->last->next : &sequence->first) = step;
    sequence->last = step;
    sequence->length++;
}

gpu_sequence *gpu_record_end(gpu *g, tyto_error *err)
{
    gpu_sequence *sequence = g->recording;
    g->recording = NULL;
    if (!gpu_report(g, err)) {
        gpu_sequence_free(g, sequence);
        return NULL;
    }
    if (sequence->length && g->route.backend->make_graph)
        sequence->graph = g->route.backend->make_graph(g, sequence);
    return sequence;
}

void gpu_replay(gpu *g, const gpu_sequence *sequence)
{
    assert(!g->recording);
    const gpu_backend *backend = g->route.backend;
    if (!gpu_is_sound(g))
        return;
    if (sequence->graph) {
        if (backend->launch_graph(g, sequence->graph, &g->error))
            gpu_count_launches(g, sequence->length);
        return;
    }
    for (const gpu_step *step = sequence->first; step && gpu_is_sound(g); step = step->next) {
        if (backend->launch(g, step->kernel, &step->launch, &g->error))
            gpu_count_launches(g, 1);
    }
}

void gpu_sequence_free(gpu *g, gpu_sequence *sequence)
{
    if (!sequence)
        return;
    UNLINK(gpu_sequence, g->sequences, sequence);
    if (sequence->graph) {
        gpu_drain(g);
        g->route.backend->free_graph(g, sequence->graph);
    }
    while (sequence->first) {
        gpu_step *step = sequence->first;
        sequence->first = step->next;
        free(step);
    }
    free(sequence);
}
