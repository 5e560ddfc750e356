/* Joins each spectrum's tallies, and offers its peak as a spike or an autocorrelation. */

typedef struct {
    u32 kind;
    u32 threads;   /* that tallied a spectrum */
    u32 team_bits; /* of the number of threads that join them here */
    float threshold;
} peak_rules;

KERNEL void seti_peaks(run r, peak_rules rules, GLOBAL const job *jobs, GLOBAL const tally *tallies,
                       GLOBAL sink *out)
{
    SHARED_MEMORY(tally, partial);
    u32 parts = rules.threads / tally_lanes(rules.threads);
    u32 team = 1 << rules.team_bits;
    u32 spectrum = global_id() >> rules.team_bits;
    u32 time_bits = r.sample_bits - r.bits;
    bool exists = spectrum >> time_bits < r.count;
    tally t = {0, 0};
    for (u32 i = thread_id() & (team - 1); exists && i < parts; i += team) {
        tally part = tallies[spectrum * parts + i];
        t.max = larger(t.max, part.max);
        t.sum += part.sum;
    }
    partial[thread_id()] = t;
    block_barrier();
    if (exists && (thread_id() & (team - 1)) == 0) {
        for (u32 i = 1; i < team; i++) {
            t.max = larger(t.max, partial[thread_id() + i].max);
            t.sum += partial[thread_id() + i].sum;
        }
        offer(out, jobs[r.first + (spectrum >> time_bits)].pair, spectrum & ((1 << time_bits) - 1),
              rules.kind, t.max / t.sum * (float)(1 << r.bits), rules.threshold);
    }
}
